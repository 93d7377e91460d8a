"""nightdesk as a library, with no terminal code. docs/library.md shows it in use.

`__init__.pyi` lists the public names, for type checkers and for this file alike. Each is imported
when it is first used, so that nobody waits for a model library that they have not asked for.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
