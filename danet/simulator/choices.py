"""What can be asked of the simulator. Light to import, for the command line."""

from enum import StrEnum

MAX_POINTS = 5_000_000


class Kind(StrEnum):
    """What a room is used for. The last four are made of several rooms."""

    OFFICE = "office"
    OPEN_OFFICE = "open-office"
    MEETING = "meeting"
    CLASSROOM = "classroom"
    CORRIDOR = "corridor"
    STORAGE = "storage"
    LOUNGE = "lounge"
    KITCHEN = "kitchen"
    BATHROOM = "bathroom"
    LIVING = "living"
    BEDROOM = "bedroom"
    DINING = "dining"
    HALLWAY = "hallway"
    WORKSHOP = "workshop"
    HALL = "hall"
    SHOP = "shop"
    UNFINISHED = "unfinished"
    OPEN_PLAN = "open-plan"
    FLAT = "flat"
    HOUSE = "house"
    FLOOR = "floor"


class Scanner(StrEnum):
    """How a room is captured."""

    MESH = "mesh"
    TRIPOD = "tripod"
    HANDHELD = "handheld"
    PHONE = "phone"
    FUSED = "fused"
    HEADSET = "headset"
    FRAME = "frame"


_OFFICES = {
    Kind.OFFICE: 20,
    Kind.MEETING: 3.5,
    Kind.CORRIDOR: 4,
    Kind.STORAGE: 1.5,
    Kind.LOUNGE: 2,
}
_HOME_ROOMS = {
    Kind.LIVING: 9.5,
    Kind.BEDROOM: 11.5,
    Kind.KITCHEN: 8,
    Kind.BATHROOM: 7.5,
    Kind.DINING: 2.5,
    Kind.HALLWAY: 1.5,
    Kind.OPEN_PLAN: 4.5,
}
_WORK_PLACES = {
    Kind.OPEN_OFFICE: 3.5,
    Kind.CLASSROOM: 3,
    Kind.WORKSHOP: 3,
    Kind.HALL: 1.5,
    Kind.SHOP: 3,
    Kind.UNFINISHED: 3.5,
}
_BUILDINGS = {Kind.FLAT: 3, Kind.HOUSE: 2, Kind.FLOOR: 1.5}
KIND_SHARES = _OFFICES | _HOME_ROOMS | _WORK_PLACES | _BUILDINGS
"""Per cent of the default mix."""


def scanner_shares(kind: Kind) -> dict[Scanner, float]:
    """Per cent of the scans of this kind."""
    # In the order of `Scanner`: mesh, tripod, handheld, phone, fused, headset, frame.
    if kind in _OFFICES:
        shares = (64, 7, 3, 4, 12, 3, 7)
    elif kind in _HOME_ROOMS:
        shares = (6, 6, 2, 9, 49, 4, 24)
    elif kind in _BUILDINGS:
        shares = (12, 36, 8, 11, 33, 0, 0)
    elif kind in (Kind.HALL, Kind.UNFINISHED):
        shares = (14, 46, 16, 12, 10, 0, 2)
    else:
        shares = (20, 16, 6, 7, 23, 4, 24)
    return dict(zip(Scanner, shares, strict=True))
