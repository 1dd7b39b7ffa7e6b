"""Run WebAssembly. A build for a browser replaces this with the browser's own.

A module imports nothing, so all that it can reach is its own memory, which it exports as `memory`.
"""

from functools import cache

import wasmtime


class TrapError(Exception):
    """The program stopped itself."""


@cache
def _engine() -> wasmtime.Engine:
    return wasmtime.Engine()


class Module:
    def __init__(self, binary: bytes) -> None:
        self.compiled = wasmtime.Module(_engine(), binary)


class Instance:
    """While it runs, other threads can too."""

    def __init__(self, module: Module) -> None:
        self._store = wasmtime.Store(_engine())
        self._exports = wasmtime.Instance(self._store, module.compiled, []).exports(self._store)
        memory = self._exports["memory"]
        assert isinstance(memory, wasmtime.Memory)
        # The memory never grows, so it never moves.
        self._memory = memoryview(memory.get_buffer_ptr(self._store)).cast("B")

    def call(self, name: str, *arguments: int) -> int:
        function = self._exports[name]
        assert isinstance(function, wasmtime.Func)
        try:
            result: int = function(self._store, *arguments)
        except wasmtime.Trap:
            raise TrapError from None
        return result

    def read(self, start: int, size: int) -> bytes:
        return self._memory[start : start + size].tobytes()

    def write(self, start: int, data: bytes) -> None:
        self._memory[start : start + len(data)] = data
