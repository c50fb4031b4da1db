//! An application's outstanding requests, as Hadoop's `AppSchedulingInfo` holds them.

use smallvec::SmallVec;

use crate::model::{Locality, RequestKey, Resources};

/// A host or rack, which Hadoop calls a resource name. As there, the two share one namespace.
pub(crate) type PlaceId = u32;

/// What is wanted in one place.
#[derive(Clone, Debug)]
pub(crate) struct Entry {
    pub(crate) size: Resources,
    pub(crate) count: u32,
    /// Hadoop's `relaxLocality=false`: only a nearer place that is named will do.
    pub(crate) is_strict: bool,
}

/// All the entries under one key.
#[derive(Clone, Debug)]
pub(crate) struct Request {
    pub(crate) key: RequestKey,
    /// The `*` entry, whose count is the true total. At zero the request is dormant: it is there
    /// only because Hadoop keeps the places, and a later ask revives them.
    pub(crate) anywhere: Entry,
    places: Option<Box<Places>>,
}

#[derive(Clone, Debug, Default)]
struct Places {
    /// Sorted by place, and never empty.
    entries: Vec<(PlaceId, Entry)>,
    /// Whether, at the last ask, none was strict and all had the size of the `*` entry.
    is_uniform: bool,
}

impl Request {
    #[inline]
    pub(crate) fn is_live(&self) -> bool {
        self.anywhere.count > 0
    }

    #[inline]
    pub(crate) fn has_places(&self) -> bool {
        self.places.is_some()
    }

    /// Whether every node is offered the same size, once the locality level allows it.
    #[inline]
    pub(crate) fn is_uniform(&self) -> bool {
        !self.anywhere.is_strict && self.places.as_ref().is_none_or(|places| places.is_uniform)
    }

    #[inline]
    pub(crate) fn place(&self, place: PlaceId) -> Option<&Entry> {
        let entries = &self.places.as_ref()?.entries;
        entries.binary_search_by_key(&place, |entry| entry.0).ok().map(|index| &entries[index].1)
    }

    pub(crate) fn places(&self) -> &[(PlaceId, Entry)] {
        self.places.as_ref().map_or(&[], |places| &places.entries)
    }

    fn take_from_place(&mut self, place: PlaceId) {
        let Some(places) = &mut self.places else { return };
        let Ok(index) = places.entries.binary_search_by_key(&place, |entry| entry.0) else { return };
        let count = &mut places.entries[index].1.count;
        *count = count.saturating_sub(1);
        if *count == 0 {
            places.entries.remove(index);
        }
        if places.entries.is_empty() {
            self.places = None;
        }
    }
}

/// Requests in the order in which they are tried.
#[derive(Clone, Debug, Default)]
pub(crate) struct Requests(SmallVec<[Request; 1]>);

impl Requests {
    /// Dormant requests too.
    #[inline]
    pub(crate) fn all(&self) -> &[Request] {
        &self.0
    }

    #[inline]
    pub(crate) fn live(&self) -> impl Iterator<Item = &Request> {
        self.0.iter().filter(|request| request.is_live())
    }

    pub(crate) fn get(&self, key: RequestKey) -> Option<&Request> {
        self.position(key).ok().map(|index| &self.0[index])
    }

    /// All that is still wanted.
    pub(crate) fn total(&self) -> Resources {
        self.0
            .iter()
            .fold(Resources::ZERO, |total, request| &total + &request.anywhere.size.times(request.anywhere.count))
    }

    /// Replaces the `*` entry and the entries of these places. A count of zero drops the key.
    pub(crate) fn set(&mut self, key: RequestKey, anywhere: Entry, named: Vec<(PlaceId, Entry)>) {
        let index = match self.position(key) {
            Ok(index) if anywhere.count == 0 => {
                self.0.remove(index);
                return;
            }
            Err(_) if anywhere.count == 0 => return,
            Ok(index) => {
                self.0[index].anywhere = anywhere;
                index
            }
            Err(index) => {
                self.0.insert(index, Request { key, anywhere, places: None });
                index
            }
        };
        let Request { anywhere, places, .. } = &mut self.0[index];
        if named.is_empty() && places.is_none() {
            return;
        }
        let places = places.get_or_insert_default();
        // The sort is stable and the newest entries come first, so they are the ones kept.
        places.entries.splice(0..0, named.into_iter().rev());
        places.entries.sort_by_key(|entry| entry.0);
        places.entries.dedup_by_key(|entry| entry.0);
        places.is_uniform = places.entries.iter().all(|(_, entry)| !entry.is_strict && entry.size == anywhere.size);
    }

    /// Counts one container against the entry that it matched and the wider ones, as
    /// `AppSchedulingInfo.allocate` does.
    #[inline]
    pub(crate) fn take_one(&mut self, key: RequestKey, locality: Locality, host: PlaceId, rack: PlaceId) {
        let Ok(index) = self.position(key) else { return };
        let request = &mut self.0[index];
        if locality == Locality::Node {
            request.take_from_place(host);
        }
        if locality != Locality::Any {
            request.take_from_place(rack);
        }
        request.anywhere.count = request.anywhere.count.saturating_sub(1);
        if !request.is_live() && !request.has_places() {
            self.0.remove(index);
        }
    }

    #[inline]
    fn position(&self, key: RequestKey) -> Result<usize, usize> {
        match self.0.as_slice() {
            [first, ..] if first.key == key => Ok(0),
            requests => requests.binary_search_by_key(&key, |request| request.key),
        }
    }
}
