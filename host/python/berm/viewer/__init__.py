"""Shows simulations in a browser. It needs the extra `viewer`; see docs/viewer.md."""

from berm._extras import naming_extras

with naming_extras("berm.viewer"):
    from berm.viewer._command import main
    from berm.viewer._watch import Viewer

__all__ = ["Viewer", "main"]

Viewer.__module__ = __name__
