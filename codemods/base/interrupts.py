"""Raise KeyboardInterrupt for SIGINT, SIGTERM and SIGHUP, but only where a run can still be rolled back."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType

_SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]


class _InterruptState(threading.local):
    """Thread-local, because Python runs signal handlers in the main thread only."""

    is_deferred = False
    pending_signal: int | None = None


_state = _InterruptState()


def install_interrupt_handlers() -> None:
    """Handle the signals until the process exits, so that a completed run never exits as interrupted.

    A command that writes calls this first. Signals that are ignored or have a custom handler are skipped.
    """
    if threading.current_thread() is not threading.main_thread():
        return
    _state.is_deferred, _state.pending_signal = False, None
    for signal_number in _SIGNALS:
        if signal.getsignal(signal_number) in (signal.SIG_DFL, signal.default_int_handler):
            signal.signal(signal_number, _handle_signal)


@contextmanager
def handle_interrupts() -> Iterator[None]:
    """Handle the signals inside the block. A deferred signal is then passed to the previous handler."""
    previous_handlers = {signal_number: signal.getsignal(signal_number) for signal_number in _SIGNALS}
    if _handle_signal in previous_handlers.values():
        yield
        return
    install_interrupt_handlers()
    try:
        yield
    finally:
        for signal_number, handler in previous_handlers.items():
            if signal.getsignal(signal_number) is not handler:
                signal.signal(signal_number, handler)
        if _state.pending_signal is not None:
            signal.raise_signal(_state.pending_signal)


def defer_interrupts() -> None:
    """Record signals instead of raising KeyboardInterrupt, until `resume_interrupts` is called."""
    _state.is_deferred = True


def resume_interrupts() -> None:
    """Stop deferring signals. Raises KeyboardInterrupt if one was deferred."""
    _state.is_deferred = False
    if _state.pending_signal is not None:
        _handle_signal(_state.pending_signal, None)


def _handle_signal(signal_number: int, frame: FrameType | None) -> None:
    if _state.is_deferred:
        _state.pending_signal = signal_number
        return
    # A second signal must not abort the rollback that this one starts.
    _state.is_deferred, _state.pending_signal = True, None
    raise KeyboardInterrupt
