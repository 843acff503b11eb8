"""The library's failures, each also the built-in exception that one would expect."""


class Error(Exception):
    """Any failure of the library, with its message."""


class ArgumentError(Error, ValueError):
    """What was asked cannot be done."""


class FileError(Error, OSError):
    """A file could not be opened, read or written."""


class FormatError(Error, ValueError):
    """A file or a sequence is malformed."""


class OutOfMemoryError(Error, MemoryError):
    """The memory of the host or of the GPU ran out."""


class DeviceError(Error, RuntimeError):
    """There is no usable GPU, or it failed."""


BY_STATUS = (ArgumentError, FileError, FormatError, OutOfMemoryError, DeviceError, Error)
