//! An offer as it is stored: without the fields that the page left out, since DynamoDB bills by the kilobyte.

use mannerly_extract::Offer;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::{Value, json};

pub(crate) fn stored(offer: &Offer) -> Value {
    let mut value = json!(offer);
    if let Some(fields) = value.as_object_mut() {
        fields.retain(|name, field| !field.is_null() && (name != "from_price" || offer.from_price));
    }
    value
}

/// Takes away what only presents an offer, and takes the most bytes.
pub(crate) fn strip_presentation(offer: &mut Offer) {
    (offer.image_url, offer.offer_url, offer.category, offer.shop_name) = (None, None, None, None);
}

pub(crate) fn serialize<S: Serializer>(offer: &Offer, serializer: S) -> Result<S::Ok, S::Error> {
    stored(offer).serialize(serializer)
}

pub(crate) fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Offer, D::Error> {
    Offer::deserialize(deserializer)
}
