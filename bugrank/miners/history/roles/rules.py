"""Which rule decides a file's role."""

from collections.abc import Mapping, Sequence

from bugrank.common.globs import Globs
from bugrank.extractors.endings import is_source
from bugrank.miners.history.roles.attributes import Attributes
from bugrank.miners.history.roles.contents import Content, judge
from bugrank.miners.history.roles.role import LOOKS_LIKE, Role, RoleFinding


class Roles:
    """`exclude` beats `include`, which beats attributes, which beat the content, which beats the path.

    With `earlier_contents`, a file that is product code by either content is product code.
    """

    def __init__(
        self,
        attribute_files: Mapping[str, str],
        include: Sequence[str] = (),
        exclude: Sequence[str] = (),
        kept_as_product: frozenset[str] = frozenset(),
        contents: Mapping[str, Content] | None = None,
        earlier_contents: Mapping[str, Content] | None = None,
    ) -> None:
        self._kept = kept_as_product
        self._include, self._exclude = Globs(include), Globs(exclude)
        self._attributes = Attributes(attribute_files)
        self._contents, self._earlier_contents = contents or {}, earlier_contents

    def of(self, path: str) -> Role:
        return self.finding(path).role

    def is_product_by_nature(self, path: str) -> bool:
        """Tell product code from what is ranked only because `include` says so."""
        return path in self._kept or (self.of(path) is Role.PRODUCT and not self._include.match(path))

    def finding(self, path: str) -> RoleFinding:
        if path in self._kept:
            return RoleFinding(Role.PRODUCT, "it was product code before it moved")
        if self._exclude.match(path):
            return RoleFinding(Role.EXCLUDED, "it matches --exclude, or `exclude` in the config")
        if self._include.match(path):
            return RoleFinding(Role.PRODUCT, "it matches --include, or `include` in the config")
        found = judge(path, self._contents.get(path))
        if self._earlier_contents is not None and found.role is not Role.PRODUCT:
            found = judge(path, self._earlier_contents.get(path))
        if self._attributes.is_empty or not (is_source(path) or found.role is Role.PRODUCT):
            return found
        stated = self._attributes.stated_for(path)
        for role in filter(stated.get, stated):
            return RoleFinding(role, f"a linguist attribute in .gitattributes marks it as {LOOKS_LIKE[role]}")
        if stated.get(found.role) is False:
            return RoleFinding(
                Role.PRODUCT, f"a linguist attribute in .gitattributes says it is not {LOOKS_LIKE[found.role]}"
            )
        return found
