//! Without `std` there are no guards, clocks or logs, so no setting matters before a failure.

use crate::engine::Settings;
use crate::name::Name;

pub struct ConstantSettings;

impl ConstantSettings {
    pub const NEW: Self = Self;

    pub fn get(&self, _: fn() -> Settings<'static>) -> &'static Settings<'static> {
        const { &Settings::new(Name::Given("")) }
    }
}
