//! The words that mean something in a product's name, in English, the Nordic languages and German.
//! They are spelt as `deunicode` spells them.

/// What a unit measures.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Measure {
    Storage,
    Volume,
    Weight,
    Count,
    /// A unit that is not converted, or that a name may use of any of the product's parts.
    Other(&'static str),
}

impl Measure {
    /// Two amounts of it are always two products.
    pub(super) fn is_of_contents(self) -> bool {
        !matches!(self, Self::Other(_))
    }
}

/// What it measures, and its size in that measure's own unit.
pub(super) fn unit(word: &str) -> Option<(Measure, f64)> {
    use Measure::{Count, Other, Storage, Volume, Weight};
    Some(match word {
        "mb" => (Storage, 0.001),
        "gb" => (Storage, 1.0),
        "tb" => (Storage, 1000.0),
        "ml" => (Volume, 1.0),
        "cl" => (Volume, 10.0),
        "dl" => (Volume, 100.0),
        "l" | "ltr" | "liter" | "litre" | "liters" | "litres" => (Volume, 1000.0),
        "g" | "gr" | "gram" => (Weight, 1.0),
        "kg" => (Weight, 1000.0),
        "pk" | "pack" | "pak" | "pakk" | "pakning" | "stk" | "pcs" | "count" | "ct" => (Count, 1.0),
        "mm" => (Other("mm"), 1.0),
        "cm" => (Other("mm"), 10.0),
        "m" | "meter" | "metre" | "meters" | "metres" => (Other("mm"), 1000.0),
        "ft" | "feet" | "foot" => (Other("ft"), 1.0),
        "inch" | "inches" | "tommer" | "tum" | "zoll" => (Other("inch"), 1.0),
        "mg" => (Other("mg"), 1.0),
        "oz" => (Other("oz"), 1.0),
        "lb" | "lbs" => (Other("lb"), 1.0),
        "w" | "watt" | "watts" => (Other("w"), 1.0),
        "v" | "volt" => (Other("v"), 1.0),
        "mah" => (Other("mah"), 1.0),
        "hz" => (Other("hz"), 1.0),
        "mhz" => (Other("mhz"), 1.0),
        "ghz" => (Other("mhz"), 1000.0),
        "mp" | "megapixel" | "megapixels" => (Other("mp"), 1.0),
        "port" | "ports" => (Other("port"), 1.0),
        "p" => (Other("p"), 1.0),
        "rpm" => (Other("rpm"), 1.0),
        _ => return None,
    })
}

pub(super) fn colour(word: &str) -> Option<&'static str> {
    Some(match word {
        "black" | "svart" | "sort" | "schwarz" | "musta" => "black",
        "white" | "hvit" | "hvitt" | "vit" | "hvid" | "weiss" | "valkoinen" => "white",
        "red" | "rod" | "rodt" | "rot" => "red",
        "blue" | "bla" | "blatt" | "blau" | "navy" => "blue",
        "green" | "gronn" | "gron" | "grun" => "green",
        "yellow" | "gul" | "gelb" => "yellow",
        "pink" | "rosa" => "pink",
        "purple" | "lilla" | "lila" | "violet" => "purple",
        "grey" | "gray" | "gra" | "grau" => "grey",
        "silver" | "solv" | "silber" => "silver",
        "gold" | "gull" | "guld" => "gold",
        "brown" | "brun" | "braun" => "brown",
        "orange" | "oransje" => "orange",
        "beige" => "beige",
        "cyan" => "cyan",
        "magenta" => "magenta",
        _ => return None,
    })
}

/// Whom clothes are cut for.
pub(super) fn wearer(word: &str) -> Option<&'static str> {
    Some(match word {
        "men" | "mens" | "herre" | "herr" | "herren" => "men",
        "women" | "womens" | "ladies" | "dame" | "dam" | "damen" => "women",
        "kids" | "junior" | "barn" | "born" | "kinder" => "children",
        _ => return None,
    })
}

/// What is added to a model's name to make that of another.
pub(super) fn is_edition(word: &str) -> bool {
    matches!(word, "pro" | "max" | "plus" | "mini" | "ultra" | "lite" | "air" | "se" | "fe" | "ti" | "xt")
        || matches!(word, "xl" | "xxl" | "slim" | "oled" | "zero" | "light")
}

/// A game for one is not the game for another.
pub(super) const PLATFORMS: [&str; 4] = ["ps4", "ps5", "xbox", "nintendo"];

/// The kind of accessory that is most often named after what it fits.
pub(super) const CASE: &str = "case";

/// The kind of thing, sold for use with another, that the word names. Long words may end a compound.
pub(super) fn accessory(word: &str) -> Option<&'static str> {
    const COMPOUNDED: [(&str, &str); 11] = [
        ("deksel", CASE),
        ("etui", CASE),
        ("veske", CASE),
        ("fodral", CASE),
        ("hulle", CASE),
        ("beskytter", "protector"),
        ("skydd", "protector"),
        ("lader", "charger"),
        ("laddare", "charger"),
        ("kabel", "cable"),
        ("reim", "strap"),
    ];
    Some(match word {
        "case" | "cover" | "sleeve" | "skin" | "pouch" | "bag" | "folio" | "holster" | "skal" => CASE,
        "protector" | "protectors" => "protector",
        "charger" | "adapter" => "charger",
        "cable" | "cord" => "cable",
        "strap" | "band" => "strap",
        "mount" | "stand" | "holder" | "bracket" | "dock" | "stativ" => "mount",
        "battery" | "batteries" | "batteri" => "battery",
        "filter" => "filter",
        "remote" | "fjernkontroll" => "remote",
        "cartridge" | "toner" | "ink" | "refill" => "refill",
        "lamp" | "bulb" => "lamp",
        _ => return COMPOUNDED.iter().find(|(end, _)| word.ends_with(end)).map(|(_, kind)| *kind),
    })
}

/// What follows it is what the product fits.
pub(super) fn means_for(word: &str) -> bool {
    matches!(word, "for" | "fits" | "til" | "till" | "fur")
}

/// What follows it comes with the product.
pub(super) fn means_with(word: &str) -> bool {
    matches!(word, "with" | "w" | "incl" | "med" | "inkl" | "mit")
}

pub(super) fn means_size(word: &str) -> bool {
    matches!(word, "size" | "str" | "storrelse" | "stl" | "storlek" | "grosse")
}

/// A clothing size, in its short form.
pub(super) fn letter_size(word: &str) -> Option<&'static str> {
    Some(match word {
        "xs" => "xs",
        "s" | "small" => "s",
        "m" | "medium" => "m",
        "l" | "large" => "l",
        "xl" => "xl",
        "xxl" | "2xl" => "xxl",
        "xxxl" | "3xl" => "xxxl",
        _ => return None,
    })
}

pub(super) fn roman_number(word: &str) -> Option<&'static str> {
    [("ii", "2"), ("iii", "3"), ("iv", "4")].into_iter().find(|(roman, _)| *roman == word).map(|(_, it)| it)
}

/// Words that tell no product from another.
pub(super) fn is_filler(word: &str) -> bool {
    matches!(word, "the" | "and" | "of" | "in" | "a" | "an" | "to" | "by" | "new" | "og" | "och" | "und")
        || matches!(word, "x" | "i")
        || means_for(word)
        || means_with(word)
        || means_size(word)
}
