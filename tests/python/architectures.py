"""Architectures from transformers and timm, each made tiny, with inputs for a batch."""

import dataclasses
import functools
import importlib
from collections.abc import Callable

import torch
import transformers as hf

from models import SMALL, tokens


@dataclasses.dataclass(frozen=True)
class Architecture:
    build: Callable[[], torch.nn.Module]
    inputs: Callable[[int], dict[str, torch.Tensor]]


def text(batch):
    return {"input_ids": tokens(batch)}


def text_pair(batch):
    return {**text(batch), "decoder_input_ids": tokens(batch, 4)}


def image(batch, name="pixel_values"):
    return {name: torch.randn(batch, 3, 32, 32)}


def text_and_image(batch):
    return {**text(batch), **image(batch)}


def spectrogram(batch):
    return {"input_features": torch.randn(batch, 8, 16), "decoder_input_ids": tokens(batch, 4)}


def waveform(batch):
    return {"input_values": torch.randn(batch, 64)}


def from_transformers(name, inputs, **settings):
    def build():
        model_class = getattr(hf, name)
        return model_class(model_class.config_class(**settings))

    return Architecture(build, inputs)


def from_timm(name, **settings):
    def build():
        return importlib.import_module("timm").create_model(name, num_classes=4, **settings)

    return Architecture(build, functools.partial(image, name="x"))


SPECIAL_TOKENS = {"pad_token_id": 0, "bos_token_id": 1, "eos_token_id": 2}
ENCODER = {**SMALL, **SPECIAL_TOKENS, "num_hidden_layers": 1}
DECODER = {**ENCODER, "num_key_value_heads": 1, "head_dim": 8}
PATCHES = {**ENCODER, "image_size": 32, "patch_size": 16}
TWO_SIDED = {"vocab_size": 64, "d_model": 16, "decoder_start_token_id": 1, **SPECIAL_TOKENS} | {
    f"{side}_{name}": value
    for side in ("encoder", "decoder")
    for name, value in (("layers", 1), ("attention_heads", 2), ("ffn_dim", 32))
}
SPECTRA = {"num_mel_bins": 8, "max_source_positions": 8, "max_target_positions": 8}
WAVES = {"conv_dim": [8], "conv_stride": [4], "conv_kernel": [4], "num_conv_pos_embeddings": 4}
BOTH_ATTENTIONS = {"num_hidden_layers": 2, "layer_types": ["full_attention", "sliding_attention"]}
STAGE = {"hidden_sizes": [8], "depths": [1]}

ARCHITECTURES = {
    "bart": from_transformers("BartForConditionalGeneration", text_pair, **TWO_SIDED),
    "bert": from_transformers("BertForMaskedLM", text, **ENCODER),
    "bloom": from_transformers("BloomForCausalLM", text, **ENCODER),
    "clip": from_transformers(
        "CLIPModel", text_and_image, text_config=ENCODER, vision_config=PATCHES
    ),
    "convnext": from_transformers("ConvNextModel", image, num_stages=1, **STAGE),
    "distilbert": from_transformers("DistilBertModel", text, hidden_dim=32, **ENCODER),
    "gemma3": from_transformers(
        "Gemma3ForCausalLM", text, sliding_window=4, **DECODER | BOTH_ATTENTIONS
    ),
    "gpt2": from_transformers("GPT2LMHeadModel", text, **ENCODER),
    "llama": from_transformers("LlamaForCausalLM", text, **DECODER),
    "mamba": from_transformers("MambaForCausalLM", text, state_size=4, **ENCODER),
    "mixtral": from_transformers("MixtralForCausalLM", text, num_local_experts=2, **DECODER),
    "modernbert": from_transformers(
        "ModernBertModel", text, cls_token_id=1, sep_token_id=2, **ENCODER | BOTH_ATTENTIONS
    ),
    "mpnet": from_transformers("MPNetModel", text, **ENCODER),
    "opt": from_transformers("OPTForCausalLM", text, ffn_dim=32, **ENCODER),
    "qwen3": from_transformers("Qwen3ForCausalLM", text, **DECODER),
    "swin": from_transformers(
        "SwinModel", image, image_size=32, embed_dim=8, depths=[1], num_heads=[2], window_size=4
    ),
    "t5": from_transformers(
        "T5ForConditionalGeneration", text_pair, d_kv=8, d_ff=32, num_layers=1, **ENCODER
    ),
    "vit": from_transformers("ViTForImageClassification", image, **PATCHES),
    "wav2vec2": from_transformers(
        "Wav2Vec2Model", waveform, apply_spec_augment=False, **WAVES, **ENCODER
    ),
    "whisper": from_transformers("WhisperModel", spectrogram, **SPECTRA, **TWO_SIDED),
    "timm-convnext": from_timm("convnext_atto", depths=(1, 1, 1, 1), dims=(8, 8, 8, 8)),
    "timm-efficientnet": from_timm("test_efficientnet"),
    "timm-resnet": from_timm("test_resnet"),
    "timm-swin": from_timm(
        "swin_tiny_patch4_window7_224",
        img_size=32,
        embed_dim=8,
        depths=(1,),
        num_heads=(2,),
        window_size=4,
    ),
    "timm-vit": from_timm("test_vit", img_size=32, depth=1),
}
