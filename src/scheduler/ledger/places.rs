//! The names of hosts and racks. They are numbered, so that a visit compares no text.

use ahash::AHashMap;

use crate::model::Error;
use crate::queue::PlaceId;

#[derive(Clone, Debug, Default)]
pub(crate) struct Places {
    ids: AHashMap<Box<str>, PlaceId>,
    names: Vec<Box<str>>,
}

impl Places {
    pub(crate) fn check(name: &str) -> Result<(), Error> {
        if matches!(name, "" | "*") { Err(Error::InvalidPlace(name.to_owned())) } else { Ok(()) }
    }

    pub(crate) fn find(&self, name: &str) -> Option<PlaceId> {
        self.ids.get(name).copied()
    }

    pub(crate) fn find_or_add(&mut self, name: &str) -> PlaceId {
        if let Some(id) = self.find(name) {
            return id;
        }
        let id = self.names.len() as PlaceId;
        self.names.push(name.into());
        self.ids.insert(name.into(), id);
        id
    }

    pub(crate) fn name(&self, id: PlaceId) -> &str {
        &self.names[id as usize]
    }
}
