"""Takes the place of `ir/runtime.py`, on the browser's own WebAssembly."""

from importlib import import_module

# Only Pyodide has these.
_js, _ffi = import_module("js"), import_module("pyodide.ffi")


class TrapError(Exception):
    """The program stopped itself."""


class Module:
    def __init__(self, binary: bytes) -> None:
        self.compiled = _js.WebAssembly.Module.new(_ffi.to_js(binary))


class Instance:
    def __init__(self, module: Module) -> None:
        self._exports = _js.WebAssembly.Instance.new(module.compiled).exports
        # The memory never grows, so it never moves.
        self._memory = _js.Uint8Array.new(self._exports.memory.buffer)

    def call(self, name: str, *arguments: int) -> int:
        try:
            return int(getattr(self._exports, name)(*arguments))
        except _ffi.JsException:
            raise TrapError from None

    def read(self, start: int, size: int) -> bytes:
        return bytes(self._memory.subarray(start, start + size).to_bytes())

    def write(self, start: int, data: bytes) -> None:
        self._memory.subarray(start, start + len(data)).assign(data)
