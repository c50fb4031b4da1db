//! Sets one element of an allocation file, and keeps its comments and layout.

use super::elements::present_name;
use crate::config::names;
use crate::formats::replacement::applied;
use crate::formats::xml::markup::{named_around, tagged};
use crate::formats::xml::{self, Element};
use crate::formats::{Replacement, Source};

/// Whose element it is.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Owner<'a> {
    /// By its full name. One that is not there is declared.
    Queue {
        name: &'a str,
        is_parent: bool,
    },
    User(&'a str),
    TopLevel,
}

/// The file with this value in the element. There is none if the file is not well formed, or if the owner is
/// the root and only its children are declared: those would all have to move.
pub(crate) fn set(file: &Source, owner: Owner<'_>, element: &str, value: &str) -> Option<Source> {
    let top = xml::parse(file).ok()?.root.ok()?;
    let owners = match owner {
        Owner::Queue { name, .. } => declarations(&top, name),
        Owner::User(user) => {
            top.children.iter().filter(|child| child.name == "user" && child.attribute("name") == Some(user)).collect()
        }
        Owner::TopLevel => vec![&top],
    };
    // Which of several counts depends on the element, so all get the value.
    let written = owners.iter().flat_map(|owner| &owner.children).filter(|child| present_name(child.name) == element);
    let mut replacements: Vec<Replacement> = written.map(|child| child.markup().with_value(value)).collect();
    if replacements.is_empty() {
        let new = tagged(element, value);
        replacements.push(match (owners.first(), owner) {
            (Some(declared), _) => declared.markup().prepended(&new),
            (None, Owner::Queue { name, is_parent }) => declare(&top, name, is_parent, new)?,
            (None, Owner::User(user)) => top.markup().appended(&named_around("user", user, "", &new)),
            (None, Owner::TopLevel) => return None,
        });
    }
    applied(file, &replacements)
}

fn is_queue(element: &&Element<'_>) -> bool {
    present_name(element.name) == "queue"
}

fn declarations<'e, 'a>(top: &'e Element<'a>, queue: &str) -> Vec<&'e Element<'a>> {
    let within = |parents: &[&'e Element<'a>], part: &str| -> Vec<&'e Element<'a>> {
        let queues = parents.iter().flat_map(|parent| &parent.children).filter(is_queue);
        queues.filter(|child| child.attribute("name").map(str::trim) == Some(part)).collect()
    };
    let roots = within(&[top], names::ROOT);
    if queue == names::ROOT {
        return roots;
    }
    let start = if roots.is_empty() { vec![top] } else { roots };
    queue.split('.').skip(1).fold(start, |parents, part| within(&parents, part))
}

/// Declares the queue, and those of its ancestors that are not.
fn declare(top: &Element<'_>, queue: &str, is_parent: bool, setting: String) -> Option<Replacement> {
    if queue == names::ROOT && top.children.iter().any(|child| is_queue(&child)) {
        return None;
    }
    let mut new = setting;
    for name in names::ancestors(queue) {
        if let Some(declared) = declarations(top, name).first() {
            return Some(declared.markup().appended(&new));
        } else if name != names::ROOT || name == queue {
            let kind = if name != names::ROOT && (is_parent || name != queue) { " type=\"parent\"" } else { "" };
            new = named_around("queue", name.rsplit('.').next()?, kind, &new);
        }
    }
    Some(top.markup().appended(&new))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn edited(text: &str, queue: &str, element: &str) -> Option<String> {
        let owner = Owner::Queue { name: queue, is_parent: false };
        Some(set(&Source::new("file", text), owner, element, "7")?.text().to_owned())
    }

    #[test]
    fn a_value_changes_and_nothing_around_it() {
        let file = "<allocations><pool name=' a '><weight> <!-- was 1 --> # <!-- now --></weight></pool></allocations>";
        for old in ["2", "<![CDATA[2]]>", "&#50;.0"] {
            assert_eq!(edited(&file.replace('#', old), "root.a", "weight").unwrap(), file.replace('#', "7"));
        }
    }

    #[test]
    fn a_new_element_takes_the_layout_of_its_place() {
        let cases = [
            ("<queue name='a' />", "<queue name='a'><weight>7</weight></queue>"),
            ("<queue name='a'> <x/></queue>", "<queue name='a'><weight>7</weight> <x/></queue>"),
            (
                "<queue name='a'>\r\n\t<!-- b -->\r\n\t<queue name='b'/>\r\n</queue>",
                "<queue name='a'>\r\n\t<weight>7</weight>\r\n\t<!-- b -->\r\n\t<queue name='b'/>\r\n</queue>",
            ),
        ];
        for (before, after) in cases {
            let [before, after] = [before, after].map(|queue| format!("<allocations>\n{queue}\n</allocations>"));
            assert_eq!(edited(&before, "root.a", "weight").unwrap(), after);
        }
    }

    #[test]
    fn a_queue_is_declared_with_its_ancestors_inside_the_root() {
        let before = "<allocations>\n <queue name='root'>\n  <queue name='x'/>\n </queue>\n</allocations>";
        let new = "  <queue name=\"u\" type=\"parent\"><queue name=\"a&amp;b\"><weight>7</weight></queue></queue>\n";
        let after = before.replace(" </queue>", &format!("{new} </queue>"));
        assert_eq!(edited(before, "root.u.a&b", "weight").unwrap(), after);
    }

    #[test]
    fn the_root_is_never_declared_beside_its_children() {
        assert_eq!(edited("<allocations><queue name='a'/></allocations>", "root", "maxRunningApps"), None);
        let alone = "<allocations><queue name=\"root\"><maxRunningApps>7</maxRunningApps></queue></allocations>";
        assert_eq!(edited("<allocations/>", "root", "maxRunningApps").unwrap(), alone);
    }
}
