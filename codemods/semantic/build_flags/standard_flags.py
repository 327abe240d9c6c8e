"""The flags that CMake or the system headers read, although the repository may show no test of them."""

import re

_FALSE_WHEN_UNSET = re.compile(
    r"BUILD_SHARED_LIBS|NDEBUG|_DEBUG|_?UNICODE|NOMINMAX|WIN32_LEAN_AND_MEAN|_REENTRANT|_USE_MATH_DEFINES"
    r"|_\w+_SOURCE|_(?:CRT|SCL|GLIBCXX|LIBCPP|_STDC)_\w+"
)


def requires_setting(name: str, value: bool) -> bool:
    """Return whether `name` is a standard flag that may not have `value` unless the build sets it."""
    if _FALSE_WHEN_UNSET.fullmatch(name):
        return value
    if name == "BUILD_TESTING":
        # The CTest module declares it with the default ON.
        return not value
    return name.startswith("CMAKE_")
