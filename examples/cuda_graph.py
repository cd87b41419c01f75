"""Replays a CUDA graph only while the model is as it was when the graph was captured.

A graph has the addresses of the weights built in. After they move, a replay reads the old memory
and gives a wrong answer in silence. Without a GPU, this runs the model where it would replay.
"""

import torch
from torch import nn

from guardkit import jit


class Runner:
    def __init__(self, model: nn.Module, example: torch.Tensor) -> None:
        self.model, self.input = model, example.clone()
        self.capture()

    @torch.no_grad()
    def capture(self) -> None:
        if self.input.is_cuda:
            stream = torch.cuda.Stream()
            stream.wait_stream(torch.cuda.current_stream())
            with torch.cuda.stream(stream):  # Libraries set themselves up in their first call.
                self.model(self.input)
            torch.cuda.current_stream().wait_stream(stream)
            self.graph = torch.cuda.CUDAGraph()
            with torch.cuda.graph(self.graph):
                self.output = self.model(self.input)
        self.snapshot = jit.Snapshot(self.model, ignore=["requests"])

    @torch.no_grad()
    def __call__(self, x: torch.Tensor) -> torch.Tensor:
        try:
            self.snapshot.check()
        except jit.StaleError as error:
            print("Capturing again:", *error.report.causes, sep="\n  ")
            self.capture()
        self.input.copy_(x)
        if not self.input.is_cuda:
            return self.model(self.input)
        self.graph.replay()
        return self.output.clone()


def main() -> None:
    device = "cuda" if torch.cuda.is_available() else "cpu"
    model = nn.Sequential(nn.Linear(8, 8), nn.ReLU(), nn.Linear(8, 2)).to(device).eval()
    model.requests = 0
    x = torch.randn(4, 8, device=device)
    run = Runner(model, x)

    def serve(after: str) -> None:
        print(f"After {after}:")
        model.requests += 1
        torch.testing.assert_close(run(x), model(x))

    model.load_state_dict({name: 2 * value for name, value in model.state_dict().items()})
    serve("new weights are written in place")
    model[0].weight.data = model[0].weight.data * 2
    serve("a weight has moved")
    model[2].register_forward_hook(lambda module, args, output: output + 1)
    serve("a hook is added")


if __name__ == "__main__":
    main()
