"""What each of Sweet Home 3D's models is used as."""

import re

# The first pattern that matches a model's "category/name" gives its role. "-" leaves it out.
_ROLES = {
    "-": r"Vehicles/(?!Bi|Stroller|Tricycle|Fork).*|Exterior/(?!Rattan|Cafe|.*hair|Table|Wheel).*"
    r"|Exterior/(Deck|Beach|Relax) chair|Miscellaneous/(Shovel|Screen)|.*/Opened .*",
    "stool": r".*/((Bar )?stool|Bar chair|Piano bench)",
    "armchair": r".*/(\w+ )?armchair",
    "chair": r".*/((?!Baby|Ryokan|Wheel)\w* ?chair( with cushion)?|Class seat)",
    "corner sofa": r".*/Corner sofa",
    "sofa": r".*/((\w+ )?sofa( . seats| BZ)?|(Futon )?couch)",
    "desk": r".*/((Wooden )?desk|Desk table|Technical table)",
    "table": r".*/((Black|Coffee|Glass|Oak|Round|Square|Folding|Wooden|Cafe|Rattan|Bar|Children)"
    r"( alder| teak)? table|Table( on trestles| with tablecloth)?)",
    "bookcase": r".*/((Full |Filled )?bookcase|(Vertical )?shelves)|Office/Box",
    "night stand": r".*/Bedside table",
    "cupboard": r".*/(Wardrobe|Cupboard|Chest|Dresser.*|TV stand|Filing cabinet|Changing table"
    r"|(High|Drawers|(Small )?lower|Kitchen) cabinet|Island)|Living room/(Box|Glass door cabinet)",
    "wall cupboard": r"Kitchen/((Small |Kitchen )?upper|Glass door) cabinet",
    "bed": r".*/((Iron|Bunk|Day|Child|Baby|Hospital|Captain's|Mezzanine|Loft) )?bed( \d+x\d+)?"
    r"|.*/(Crib|Futon|Air mattress)",
    "fridge": r".*/((Large )?fridge.*|Refrigerator)",
    "microwave": r".*/(Microwave|Small oven)",
    "cooker": r".*/(Cooker|Large stove)",
    "hood": r".*/(Range )?hood",
    "washer": r".*/(.*(washing|Dryer) machine|Clothes washer|Dishwasher|Chest freezer)",
    "toilet": r".*/(Toilets? unit|Bidet)",
    "washbasin": r".*/(Washbasin|Small lavatory)",
    "bath": r".*/((Fitted |Island )?bath|Corner bathtub)",
    "shower": r".*/Shower( stall)?",
    "shower head": r".*/Shower head and faucet",
    "plant": r".*/((Decorative |Indoor |Little |Spider |Succulent )?plant|Yucca|Bamboo|Cactus"
    r"|Orchids|Spathiphyllum|Tulips|Flowers|Ficus|(Bonsai|Christmas) tree)",
    "hanging lamp": r".*/(Hanging light|Pendant lamp|Chandelier lamp|Ceiling fan)",
    "wall lamp": r".*/(Wall (light|uplight|lamp artwork)|Porch light)",
    "lamp": r".*/((Desk |Little |Work |Pedestal vase )?lamp|Floor uplight|Japanese lantern)",
    "screen": r".*/(TV( 16:9)?|Flat TV|Apple iMac.*)",
    "fireplace": r".*/Fireplace",
    "radiator": r".*/(Electric |Hot water )?radiator",
    "stairs": r".*/(Spiral|Curve) staircase",
    "person": r"Characters/((Holding |Mannequin )?(fe)?male|Boy|Girl)",
    "seated person": r"Characters/Sitting .*",
    "office thing": r".*/(Apple iBook|Laptop|Inkjet.*|Letter tray|Phone|Table fan|Video projector"
    r"|Penbox|Calendar|Headphones|Book|Stapler|Coffee mug)",
    "kitchen thing": r"Kitchen/(Mixer|Knife stand|Milk|.* bottle|Bread.*|Coffee .*|Boiler|Blender"
    r"|Large pan|Kitchen (scale|tools)|Utensils pot|Espresso kettle|Bowl.*|Oil servers|Plate,.*"
    r"|Old jar|Apples|Teapot|Deep fryer|Paper towel holder|Sandwich maker|Spice tower|Toaster"
    r"|Chopping board|Stone grill device|Tray)",
    "ornament": r".*/(Vase|Frame .+|Deer|Candle|Radio|Mini stereo|MP3 .*|Stereo amplifier|Gift"
    r"|DVD player|PlayStation|Wireless phone|Teddy bear|Handbag|Helmet|Hat|Cap|Folded clothes"
    r"|Doll|Toy train|Car model|Xylophone|Aquarium|Speaker|Rigged fan)",
    "tool": r".*/(Drill|Grinder|Hammer|Saw|Cutting pliers|Camping lamp)",
    "bin": r".*/(Dustbin|(Open )?cardboard box|Backpack|Suitcase|Briefcase|Recycling bin|Safe"
    r"|Bullet trash can|Extinguisher|Water cooler|Umbrella|Small step ladder)",
    "belonging": r".*/(Puff|Clothes (rack|basket|horse)|Indoor bike|(Upright |Grand )?piano|Trunck"
    r"|Electric guitar|Rocking horse|Doll house|Slippers|Sneakers|.* shoes|Mocassin|Potty|Broom"
    r"|Basketball|Soccer ball|Treadmill|Abdominal bench|Baby high chair|Shopping basket|Cat|Dog"
    r"|Bulldog|Stroller|Tricycle|Bike|Bicycle|Wood logs|Wheelchair)",
    "equipment": r".*/(Pallet|Barrel|Crate|Step ladder|Furnace|Mower|Cone|Wheelbarrow|Fork lift"
    r"|Electric water heater)|Miscellaneous/Box",
    "clothes": r".*/(Hanging clothes|Suit)",
    "bathroom fitting": r".*/(Towel rack|Toilet paper dispenser|Towel)",
    "wall fitting": r".*/(Air conditioning - Internal unit|Gaz water heater|Cuckoo clock|Dart game"
    r"|Intercom.*|Wall hanger|Emergency sign|Surveillance camera)",
}


# By file, where the name misleads.
_EXCEPTIONS = {
    "-": r"ext_chair|texturableBox|bathroom1|arbolito|com_bath3_toall.*",
    "swivel chair": r"office|office_chair|kids_desk_chair",
    "armchair": r"rattanArmchair",
    "cupboard": r"dining_room.*|office_furnitur.*|office_box",
}


def _first_match(patterns: dict[str, str], text: str) -> str | None:
    return next((role for role, names in patterns.items() if re.fullmatch(names, text, re.I)), None)


def role_of(
    title: str, file: str, size: tuple[float, float, float], elevation: float
) -> str | None:
    """None for a model of no use. Some titles stand for several things, which sizes tell apart."""
    width, depth, height = size
    role = _first_match(_ROLES, title)
    if role == "armchair" and width < (0.9 if title.startswith("Office") else 0.72):
        role = "chair"
    elif role == "lamp" and elevation > 1:
        role = "hanging lamp"
    elif role == "cooker" and height < 0.5:
        role = "kitchen thing"
    elif role == "sofa" and depth > 1.25:
        role = "corner sofa"
    role = _first_match(_EXCEPTIONS, file) or role
    return None if role == "-" else role
