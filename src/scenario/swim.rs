//! The settings that fill in what a SWIM trace leaves open.

use std::num::NonZeroU64;

use crate::config::Settings;
use crate::formats::InputError;
use crate::formats::allocations::amounts;
use crate::model::Millis;
use crate::workload::SwimModel;

/// What to change in the default [`SwimModel`]. Only a SWIM trace may have any of it.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct SwimSettings {
    /// [`SwimModel::startup`].
    pub task_startup: Option<Millis>,
    /// [`SwimModel::rate`], in bytes a second.
    pub task_rate: Option<NonZeroU64>,
    /// [`SwimModel::longest`].
    pub task_limit: Option<Millis>,
    /// [`SwimModel::map_time`].
    pub map_time: Option<Millis>,
    /// [`SwimModel::reduce_time`].
    pub reduce_time: Option<Millis>,
    /// [`SwimModel::map_size`], such as `2048 mb, 1 vcores`.
    pub map_size: Option<String>,
    /// [`SwimModel::reduce_size`], in the same form.
    pub reduce_size: Option<String>,
    /// [`SwimModel::queues`].
    pub queues: Vec<(String, u32)>,
    /// [`SwimModel::users`].
    pub users: Vec<(String, u32)>,
}

impl SwimSettings {
    pub(super) fn model(&self, settings: &Settings) -> Result<SwimModel, InputError> {
        let usual = SwimModel::default();
        let size =
            |flag, text: &Option<String>| text.as_ref().map(|text| amounts::size(flag, text, settings)).transpose();
        Ok(SwimModel {
            startup: self.task_startup.unwrap_or(usual.startup),
            rate: self.task_rate.unwrap_or(usual.rate),
            longest: self.task_limit.unwrap_or(usual.longest),
            map_time: self.map_time,
            reduce_time: self.reduce_time,
            map_size: size("--map-size", &self.map_size)?,
            reduce_size: size("--reduce-size", &self.reduce_size)?,
            queues: self.queues.clone(),
            users: self.users.clone(),
        })
    }
}
