"""The limit on BLAS threads, which keeps results the same on any number of cores."""

from concurrent.futures import ThreadPoolExecutor

from threadpoolctl import threadpool_info

from analysis.chunks import one_blas_thread


def threads():
    return {each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"}


def test_any_thread_can_set_the_limit_and_any_other_lift_it():
    free, inner = threads(), one_blas_thread()
    with ThreadPoolExecutor(1) as other:
        for _ in range(2):
            assert other.submit(one_blas_thread()(threads)).result() == {1}
            assert one_blas_thread()(threads)() == {1}
        with one_blas_thread():
            other.submit(inner.__enter__).result()
        assert threads() == {1}
        other.submit(inner.__exit__, None, None, None).result()
    assert threads() == free
