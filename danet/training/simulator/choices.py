"""What can be asked of the simulator. Light to import, for the command line."""

from enum import StrEnum

MAX_POINTS = 5_000_000


class Kind(StrEnum):
    """What a room is used for. A floor is a corridor with rooms along it."""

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
    FLOOR = "floor"


class Scanner(StrEnum):
    """How a room is captured."""

    MESH = "mesh"
    TRIPOD = "tripod"
    HANDHELD = "handheld"
    PHONE = "phone"


KIND_SHARES = {
    Kind.OFFICE: 46,
    Kind.OPEN_OFFICE: 5,
    Kind.MEETING: 8,
    Kind.CLASSROOM: 3,
    Kind.CORRIDOR: 9,
    Kind.STORAGE: 4,
    Kind.LOUNGE: 6,
    Kind.KITCHEN: 4,
    Kind.BATHROOM: 2,
    Kind.LIVING: 7,
    Kind.BEDROOM: 4,
    Kind.DINING: 0,
    Kind.HALLWAY: 0,
    Kind.WORKSHOP: 0,
    Kind.HALL: 0,
    Kind.SHOP: 0,
    Kind.UNFINISHED: 0,
    Kind.FLOOR: 2,
}
SCANNER_SHARES = {Scanner.MESH: 58, Scanner.TRIPOD: 13, Scanner.HANDHELD: 11, Scanner.PHONE: 18}
