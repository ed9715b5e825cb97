"""Compiling native kernels and running them on several threads, in ways that Ctrl-C can stop."""

from pykit.core.cores import thread_count
from pykit.core.threads.compiling import kernel, warmups
from pykit.core.threads.pool import interruptibly, run_each, run_split

__all__ = ["interruptibly", "kernel", "run_each", "run_split", "thread_count", "warmups"]
