"""Hotkeys on macOS, by Carbon's RegisterEventHotKey, which needs no permission to watch the keyboard."""

import ctypes
from collections.abc import Callable
from ctypes import byref, c_int32, c_uint32, c_ulong, c_void_p, sizeof

_CARBON = "/System/Library/Frameworks/Carbon.framework/Carbon"
_KEY_CODES = (0x7A, 0x78, 0x63, 0x76, 0x60, 0x61, 0x62, 0x64, 0x65, 0x6D)
"""Of F1 to F10."""
_SHIFT, _CONTROL = 0x0200, 0x1000
_HOT_KEY_PRESSED = 5
_KEYBOARD, _DIRECT_OBJECT, _HOT_KEY_ID, _SIGNATURE = map(int.from_bytes, (b"keyb", b"----", b"hkid", b"GzLn"))
_Handler = ctypes.CFUNCTYPE(c_int32, c_void_p, c_void_p, c_void_p)


class _Pair(ctypes.Structure):
    """An EventTypeSpec or an EventHotKeyID."""

    _fields_ = (("family", c_uint32), ("number", c_uint32))


class Hotkeys:
    def __init__(self, numbers: range, pressed: Callable[[int], None]) -> None:
        self.refused: list[int] = []
        self._carbon = carbon = ctypes.CDLL(_CARBON)
        self._pressed, self._callback, self._handler = pressed, _Handler(self._handle), c_void_p()
        self._keys: list[c_void_p] = []
        carbon.GetApplicationEventTarget.restype = c_void_p
        target, kind = c_void_p(carbon.GetApplicationEventTarget()), _Pair(_KEYBOARD, _HOT_KEY_PRESSED)
        carbon.InstallEventHandler(target, self._callback, c_ulong(1), byref(kind), None, byref(self._handler))
        for number in numbers:
            key, identity = c_void_p(), _Pair(_SIGNATURE, number)
            status = carbon.RegisterEventHotKey(
                _KEY_CODES[number - 1], _CONTROL | _SHIFT, identity, target, 0, byref(key)
            )
            self.refused.append(number) if status else self._keys.append(key)

    def close(self) -> None:
        for key in self._keys:
            self._carbon.UnregisterEventHotKey(key)
        self._carbon.RemoveEventHandler(self._handler)

    def _handle(self, _: int, event: int, __: int) -> int:
        identity = _Pair()
        status: int = self._carbon.GetEventParameter(
            c_void_p(event), _DIRECT_OBJECT, _HOT_KEY_ID, None, c_ulong(sizeof(identity)), None, byref(identity)
        )
        if not status:
            self._pressed(identity.number)
        return status
