//! Typed views of nodes, and the macros that declare them.

use rowan::TextRange;

use crate::Node;

/// A node that is known to be of one kind, or of one of a few.
pub trait View<'t>: Copy {
    /// `None` if the node is of another kind.
    fn cast(node: Node<'t>) -> Option<Self>;

    /// The node itself.
    fn node(self) -> Node<'t>;

    /// Its bytes.
    fn range(self) -> TextRange {
        self.node().range()
    }
}

/// Declares the view of each kind. `part: View` gives it a method for its first such child, and `parts: [View]` one for
/// all of them.
macro_rules! views {
    ($($(#[$doc:meta])* $view:ident { $($part:ident: $ty:tt),* })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug)]
        pub struct $view<'t>($crate::Node<'t>);

        impl<'t> $crate::View<'t> for $view<'t> {
            fn cast(node: $crate::Node<'t>) -> Option<Self> {
                (node.kind() == $crate::Kind::$view).then_some(Self(node))
            }

            fn node(self) -> $crate::Node<'t> {
                self.0
            }
        }

        impl<'t> $view<'t> {
            $($crate::view::part!($part: $ty);)*
        }
    )*};
}

macro_rules! part {
    ($part:ident: [$view:ident]) => {
        #[doc = concat!("Each [`", stringify!($view), "`] directly inside it.")]
        pub fn $part(self) -> impl Iterator<Item = $view<'t>> {
            self.0.all()
        }
    };
    ($part:ident: $view:ident) => {
        #[doc = concat!("The first [`", stringify!($view), "`] directly inside it.")]
        pub fn $part(self) -> Option<$view<'t>> {
            self.0.first()
        }
    };
}

/// Declares a view that is one of several.
macro_rules! choice {
    ($(#[$doc:meta])* $choice:ident { $($view:ident),* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug)]
        pub enum $choice<'t> {
            $(#[doc = concat!("See [`", stringify!($view), "`].")] $view($view<'t>),)*
        }

        impl<'t> $crate::View<'t> for $choice<'t> {
            fn cast(node: $crate::Node<'t>) -> Option<Self> {
                match node.kind() {
                    $($crate::Kind::$view => <$view as $crate::View>::cast(node).map(Self::$view),)*
                    _ => None,
                }
            }

            fn node(self) -> $crate::Node<'t> {
                match self {
                    $(Self::$view(view) => $crate::View::node(view),)*
                }
            }
        }
    };
}

pub(crate) use {choice, part, views};
