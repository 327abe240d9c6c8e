"""The part of [symbols] that concerns the bindings of extension modules."""
