"""What a file is for, by its path, its content, its attributes and the user's globs. Only product source is ranked."""

from bugrank.miners.history.roles.paths import conventional_role
from bugrank.miners.history.roles.role import Role, RoleFinding
from bugrank.miners.history.roles.rules import Roles

__all__ = ["Role", "RoleFinding", "Roles", "conventional_role"]
