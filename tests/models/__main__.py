"""`python -m tests.models test|quality|large|shape` builds a stand-in model and prints its path."""

import argparse

from tests.models.shape import build_shape_model
from tests.models.smol import build_large_model, build_quality_model, build_test_model


def main() -> None:
    builders = {
        "test": build_test_model,
        "quality": build_quality_model,
        "large": build_large_model,
        "shape": build_shape_model,
    }
    parser = argparse.ArgumentParser(
        prog="python -m tests.models", description="Build a stand-in model and print its path."
    )
    parser.add_argument(
        "model",
        choices=builders,
        help="test: a small real model; quality: a larger one, for benchmarks; "
        "large: one of 1.7B weights; shape: random weights in the default model's shape",
    )
    print(builders[parser.parse_args().model]())


if __name__ == "__main__":
    main()
