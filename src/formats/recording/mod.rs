//! Recordings: operations as JSON Lines, each with the answer expected. The same lines are the
//! protocol of `yarn-fair drive`. `docs/protocol.md` describes them.
//!
//! ```
//! use yarn_fair::formats::recording::Driver;
//! use yarn_fair::reference::Engine;
//!
//! let mut driver = Driver::new(Engine::Indexed);
//! driver.answer(r#"{"op":"configure"}"#);
//! let answer = driver.answer(r#"{"op":"submit","t":0,"app":1,"queue":"a","user":"u1","am":null}"#);
//! assert_eq!(answer, r#"{"queue":"root.a"}"#);
//! ```

mod answers;
mod driver;
mod fault;
mod operation;
mod replay;
mod session;
mod strict;
mod views;

pub use driver::Driver;
pub use replay::{Difference, Replay, Victims, replay};
