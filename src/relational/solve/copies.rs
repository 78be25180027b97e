//! Tells instances that differ only in the numbers of their atoms. Symmetry breaking lets some of those through.
//!
//! Atoms are coloured by the tuples that they are in, until that tells no more apart. Where two keep one colour, each
//! way of matching them is tried.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};

use super::Failure;
use super::circuit::Circuit;
use crate::model::problem::{Atom, Instance};

type Colours = Vec<u64>;

fn hash(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(value)
}

fn sorted(colours: &Colours) -> Colours {
    let mut colours = colours.clone();
    colours.sort_unstable();
    colours
}

/// An instance whose atoms are numbered from 0.
struct Shape {
    /// Each with the number of its relation.
    tuples: BTreeSet<(usize, Vec<usize>)>,
    colours: Colours,
}

impl Shape {
    fn new(circuit: &mut Circuit, instance: &Instance) -> Result<Shape, Failure> {
        let sets = instance.signatures.iter().map(|set| Vec::from_iter(set.iter().map(std::slice::from_ref)));
        let fields = instance.fields.iter().map(|field| field.iter().map(Vec::as_slice).collect());
        let orders = instance.orderings.iter().map(|order| vec![&order[..]]);
        let (mut numbers, mut shape) = (BTreeMap::new(), Shape { tuples: BTreeSet::new(), colours: Vec::new() });
        for (relation, tuples) in sets.chain(fields).chain(orders).enumerate() {
            for tuple in tuples {
                let atoms = tuple.iter().map(|&atom| {
                    *numbers.entry(atom).or_insert_with(|| {
                        shape.colours.push(if let Atom::Integer(_) = atom { hash(atom) } else { 0 });
                        shape.colours.len() - 1
                    })
                });
                shape.tuples.insert((relation, atoms.collect()));
            }
        }
        shape.colours = shape.refined(circuit, shape.colours.clone())?;
        Ok(shape)
    }

    fn refined(&self, circuit: &mut Circuit, mut colours: Colours) -> Result<Colours, Failure> {
        loop {
            circuit.meter.spend(self.tuples.len())?;
            let mut finer = Vec::from_iter(colours.iter().map(hash));
            for (relation, atoms) in &self.tuples {
                let look = hash((relation, Vec::from_iter(atoms.iter().map(|&atom| colours[atom]))));
                for (column, &atom) in atoms.iter().enumerate() {
                    finer[atom] = finer[atom].wrapping_add(hash((look, column)));
                }
            }
            if BTreeSet::from_iter(&finer).len() <= BTreeSet::from_iter(&colours).len() {
                return Ok(finer);
            }
            colours = finer;
        }
    }

    fn singling_out(&self, circuit: &mut Circuit, colours: &Colours, atom: usize) -> Result<Colours, Failure> {
        let mut colours = colours.clone();
        colours[atom] = hash((colours[atom], "chosen"));
        self.refined(circuit, colours)
    }

    /// Whether some renaming that keeps the colours turns this into the other.
    fn matches(&self, circuit: &mut Circuit, ours: &Colours, other: &Shape, theirs: &Colours) -> Result<bool, Failure> {
        let palette = sorted(ours);
        if palette != sorted(theirs) {
            return Ok(false);
        }
        let Some(shared) = palette.windows(2).find(|pair| pair[0] == pair[1]).map(|pair| pair[0]) else {
            let atoms: BTreeMap<u64, usize> = theirs.iter().copied().zip(0..).collect();
            let renamed = |tuple: &[usize]| tuple.iter().map(|&atom| atoms[&ours[atom]]).collect();
            return Ok(
                other.tuples == self.tuples.iter().map(|(relation, tuple)| (*relation, renamed(tuple))).collect()
            );
        };
        let chosen = ours.iter().position(|&it| it == shared).expect("the colour is one of ours");
        let ours = self.singling_out(circuit, ours, chosen)?;
        for atom in (0..theirs.len()).filter(|&atom| theirs[atom] == shared) {
            let theirs = other.singling_out(circuit, theirs, atom)?;
            if self.matches(circuit, &ours, other, &theirs)? {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

/// The instances so far, by their colours.
#[derive(Default)]
pub struct Originals(BTreeMap<Colours, Vec<Shape>>);

impl Originals {
    /// Adds an instance, unless it is a copy.
    pub fn insert(&mut self, circuit: &mut Circuit, instance: &Instance) -> Result<bool, Failure> {
        let shape = Shape::new(circuit, instance)?;
        let similar = self.0.entry(sorted(&shape.colours)).or_default();
        for other in similar.iter() {
            if shape.matches(circuit, &shape.colours, other, &other.colours)? {
                return Ok(false);
            }
        }
        similar.push(shape);
        Ok(true)
    }
}
