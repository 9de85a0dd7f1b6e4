"""xarray aligns two indexes, or computes two lazy arrays, only if their classes are equal."""


class EqualToUsual(type):
    """A class of this kind equals the one that it names as `usual`, and so mixes with it."""

    usual: type

    def __eq__(cls, other: object) -> bool:
        return other is cls or other is cls.usual

    def __hash__(cls) -> int:
        return hash(cls.usual)
