"""Real architectures, made small from their configs."""

import torch
import transformers as hf

SMALL = {"vocab_size": 64, "hidden_size": 16, "intermediate_size": 32, "num_attention_heads": 2}


def tokens(batch=2, length=6):
    return torch.randint(3, 64, (batch, length))


def llama(layers=2):
    config = hf.LlamaConfig(num_hidden_layers=layers, num_key_value_heads=1, **SMALL)
    return hf.LlamaForCausalLM(config).eval()


def bert(layers=2):
    return hf.BertModel(hf.BertConfig(num_hidden_layers=layers, **SMALL)).eval()


def resnet():
    config = hf.ResNetConfig(embedding_size=8, hidden_sizes=[8, 16], depths=[1, 1])
    return hf.ResNetModel(config).eval()


def mlp():
    return torch.nn.Sequential(torch.nn.Linear(8, 8), torch.nn.ReLU(), torch.nn.Linear(8, 8))
