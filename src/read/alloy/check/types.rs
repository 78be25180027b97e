//! A type bounds a value from above: it is a union of products of signatures.

use crate::model::problem::{Column, Parent, Signature};

/// A type with more products is made coarser, so that a long table of tuples takes linear time.
const MOST_PRODUCTS: usize = 100;

/// While a name is not resolved, its type may have several arities, and be that of a formula too.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(in crate::read::alloy) struct Type {
    pub is_formula: bool,
    /// A bit for each arity. One that has no product is of a relation that is always empty.
    arities: u64,
    pub products: Vec<Product>,
}

/// Its signatures are no subsets.
pub(super) type Product = Vec<Column>;

impl Type {
    pub const FORMULA: Self = Self { is_formula: true, arities: 0, products: Vec::new() };

    /// The arities of two types can be added without leaving the bits.
    pub const MOST_COLUMNS: usize = 30;

    pub fn of(product: Product) -> Self {
        Self { is_formula: false, arities: 1 << product.len(), products: vec![product] }
    }

    pub fn integer() -> Self {
        Self::of(vec![Column::Integers])
    }

    pub fn empty(arities: impl IntoIterator<Item = usize>) -> Self {
        Self { arities: arities.into_iter().fold(0, |bits, arity| bits | 1 << arity), ..Self::default() }
    }

    pub fn arities(&self) -> impl Iterator<Item = usize> + Clone + use<> {
        let bits = self.arities;
        (1..(u64::BITS - bits.leading_zeros()) as usize).filter(move |arity| bits >> arity & 1 == 1)
    }

    /// The arity of a resolved relation.
    pub fn arity(&self) -> usize {
        self.arities().next().unwrap_or(0)
    }

    pub fn is_relation(&self) -> bool {
        self.arities != 0
    }

    pub fn is_always_empty(&self) -> bool {
        self.products.is_empty()
    }

    pub fn shares_arity(&self, other: &Self) -> bool {
        self.arities & other.arities != 0
    }

    /// What it has of the arities of `other`.
    pub fn shaped_like(&self, other: &Self) -> Self {
        let arities = self.arities & other.arities;
        let products = self.products.iter().filter(|it| arities >> it.len() & 1 == 1).cloned().collect();
        Self { is_formula: false, arities, products }
    }

    pub fn with_arity(&self, arity: usize) -> Self {
        self.shaped_like(&Self::empty([arity]))
    }
}

/// The operations on types, which need the hierarchy of signatures.
#[derive(Clone, Copy)]
pub(super) struct Types<'s>(pub &'s [Signature]);

impl Types<'_> {
    fn parent(self, column: Column) -> Option<Column> {
        match column {
            Column::Universe => None,
            Column::Signature(id) if let Parent::Extends(parent) = self.0[id.0].parent => {
                Some(Column::Signature(parent))
            }
            _ => Some(Column::Universe),
        }
    }

    fn lies_in(self, inner: Column, outer: Column) -> bool {
        std::iter::successors(Some(inner), |&column| self.parent(column)).any(|column| column == outer)
    }

    pub fn meet(self, one: Column, other: Column) -> Option<Column> {
        if self.lies_in(one, other) { Some(one) } else { self.lies_in(other, one).then_some(other) }
    }

    pub fn overlap(self, one: &[Column], other: &[Column]) -> Option<Product> {
        (one.len() == other.len()).then(|| one.iter().zip(other).map(|(&a, &b)| self.meet(a, b)).collect())?
    }

    /// `base` with these products too.
    pub fn add(self, mut base: Type, products: impl IntoIterator<Item = Product>) -> Type {
        let holds = |outer: &Product, inner: &Product| {
            outer.len() == inner.len() && inner.iter().zip(outer).all(|(&inner, &outer)| self.lies_in(inner, outer))
        };
        for product in products {
            if !base.products.iter().any(|known| holds(known, &product)) {
                base.products.retain(|known| !holds(&product, known));
                base.arities |= 1 << product.len();
                base.products.push(product);
            }
            if base.products.len() > MOST_PRODUCTS {
                base = self.coarser(base);
            }
        }
        base
    }

    /// Puts the deepest signatures' parents in their place.
    fn coarser(self, mut fine: Type) -> Type {
        let depth = |column| std::iter::successors(Some(column), |&column| self.parent(column)).count();
        let deepest = fine.products.iter().flatten().map(|&column| depth(column)).max();
        let raise = |column| self.parent(column).filter(|_| Some(depth(column)) == deepest).unwrap_or(column);
        let products = std::mem::take(&mut fine.products);
        self.add(fine, products.into_iter().map(|product| product.into_iter().map(raise).collect()))
    }

    pub fn merge(self, mut one: Type, other: &Type) -> Type {
        one.is_formula |= other.is_formula;
        one.arities |= other.arities;
        self.add(one, other.products.iter().cloned())
    }

    /// `base` with what `combine` makes of each pair of products.
    pub fn pairwise(
        self,
        base: Type,
        (left, right): (&Type, &Type),
        combine: impl Fn(&[Column], &[Column]) -> Option<Product>,
    ) -> Type {
        let pairs = left.products.iter().flat_map(|a| right.products.iter().map(move |b| (a, b)));
        self.add(base, pairs.filter_map(|(a, b)| combine(a, b)))
    }

    pub fn intersect(self, one: &Type, other: &Type) -> Type {
        let base =
            Type { is_formula: one.is_formula && other.is_formula, ..Type::empty(one.shaped_like(other).arities()) };
        self.pairwise(base, (one, other), |a, b| self.overlap(a, b))
    }

    pub fn intersects(self, one: &Type, other: &Type) -> bool {
        one.products.iter().any(|a| other.products.iter().any(|b| self.overlap(a, b).is_some()))
    }

    pub fn share_first_column(self, one: &Type, other: &Type) -> bool {
        one.products.iter().any(|a| other.products.iter().any(|b| self.meet(a[0], b[0]).is_some()))
    }

    /// As a message shows it.
    pub fn show(self, shown: &Type) -> String {
        const MOST_SHOWN: usize = 4;
        let name = |column: &Column| match column {
            Column::Universe => "univ",
            Column::Integers => "Int",
            Column::Signature(id) => &self.0[id.0].name,
        };
        let empty = shown.arities().filter(|&arity| shown.with_arity(arity).is_always_empty());
        let products = shown.products.iter().map(|it| it.iter().map(name).collect());
        let products = products.chain(empty.map(|arity| vec!["none"; arity])).map(|names| names.join(" -> "));
        let mut products = Vec::from_iter(products);
        products.splice(MOST_SHOWN.min(products.len()).., (products.len() > MOST_SHOWN).then(|| "...".to_owned()));
        let relation = shown.is_relation().then(|| format!("`{}`", products.join(" + ")));
        Vec::from_iter(relation.into_iter().chain(shown.is_formula.then(|| "a formula".to_owned()))).join(" or ")
    }
}
