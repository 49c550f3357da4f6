"""Compile the kernels once, so that no test process or server has to: python -m tests.compile"""

from concurrent.futures import ProcessPoolExecutor

import analysis

HALF = {"scan", "global_tests", "breast_model"}  # the first two share kernels


def warm_up(first):
    for name, method in analysis.METHODS.items():
        if method.warm_up and (name in HALF) == first:
            method.warm_up()


if __name__ == "__main__":
    with ProcessPoolExecutor(2) as pool:
        list(pool.map(warm_up, (True, False)))
