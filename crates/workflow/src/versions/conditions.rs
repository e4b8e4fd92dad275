//! Finds, before a run, the cases that no variant suits and those that two suit equally.

use indexmap::IndexMap;
use slackline_base::{
    conditions::{Condition, Event, Filter, Range, Unit, Value, Word},
    problem::{Element, Problem},
};
use slackline_subscriptions::Coverage;

use super::{
    catalog::{Catalog, VariantList},
    inline::{FlatWorkflow, HookAction},
};
use crate::model::AttributeLaw;

/// For each attribute, every way in which it can get a value.
type Laws<'a> = IndexMap<&'a Word, Vec<&'a AttributeLaw>>;

/// The problems among the conditions of the variants that a flattened workflow may bind.
pub fn problems(flat: &FlatWorkflow, catalog: &Catalog) -> Vec<Problem> {
    let sets = flat.hooks.iter().filter_map(|hook| match &hook.action {
        HookAction::Set(sets) => Some(sets),
        HookAction::Bind(_) => None,
    });
    let mut laws = Laws::new();
    for (name, draw) in sets.chain([&flat.workflow.attributes]).flat_map(|it| it.iter()) {
        laws.entry(name).or_default().push(draw.law());
    }
    let has_text = |law: &&AttributeLaw| match law {
        AttributeLaw::OneOf(values) => values.iter().any(|it| matches!(it.0, Value::Text(_))),
        _ => false,
    };
    let mut problems = Vec::new();
    for (name, laws) in &laws {
        let fault = if catalog.definitions().any(|it| Word::from(it.as_str()) == **name) {
            "has the name of a definition, so conditions cannot tell them apart. Rename it"
        } else if laws.iter().any(has_text)
            && laws.iter().any(|it| matches!(it, AttributeLaw::Add(_)))
        {
            "is added to, but may be text. Give it numbers only"
        } else {
            continue;
        };
        problems
            .push(Problem::error(Element::Workflow, format!("The attribute \"{name}\" {fault}.")));
    }
    for list in &catalog.lists {
        let binds =
            |action: &HookAction| matches!(action, HookAction::Bind(it) if *it == list.definition);
        let mut calls = flat.hooks.iter().filter(|it| binds(&it.action)).map(|it| &it.element);
        let element = calls.find(|it| **it != Element::Workflow).unwrap_or(&Element::Workflow);
        for problem in check(list, catalog, &laws, flat, element) {
            if !problems.contains(&problem) {
                problems.push(problem);
            }
        }
    }
    problems
}

/// Says that no variant suits a case.
pub fn gap(definition: impl std::fmt::Display, example: &Event) -> String {
    format!(
        "No variant of \"{definition}\" suits {}. Widen a condition, or add a variant without one.",
        case(example)
    )
}

fn case(example: &Event) -> String {
    if example.is_empty() {
        return "a case that has none of the attributes asked for".to_owned();
    }
    format!("a case with {example}")
}

fn check(
    list: &VariantList,
    catalog: &Catalog,
    laws: &Laws,
    flat: &FlatWorkflow,
    at: &Element,
) -> Vec<Problem> {
    let definition = catalog.name(list.definition);
    let filters: Vec<&Filter> = list.terms.iter().map(|(_, filter)| filter).collect();
    let chosen =
        |name: &Word| catalog.definitions().position(|it| Word::from(it.as_str()) == *name);
    let (error, warning) =
        (|text| Problem::error(at.clone(), text), |text| Problem::warning(at.clone(), text));
    for (variant, filter) in &list.terms {
        let is_unknown = |name: &&Word| !laws.contains_key(name) && chosen(name).is_none();
        if let Some(name) = filter.iter().map(|(name, _)| name).find(is_unknown) {
            return vec![error(format!(
                "The condition of \"{definition}: {variant}\" asks about \"{name}\", which is no \
                 attribute of \"{}\" and no definition that it calls. Add it, or correct the name.",
                flat.workflow.label()
            ))];
        }
    }
    // Whether a case can come here before a value is set depends on its way, which only a run shows.
    let domain = |name: &Word| match chosen(name) {
        Some(other) => (catalog.bodies_of(other))
            .map(|(_, body)| Condition::Is(body.workflow.own_name().into()))
            .collect(),
        None => values(&laws[name], filters.iter().filter_map(|it| it.get(name)?.range())),
    };
    let Some(Coverage { gap: uncovered, ties, never_first }) = Coverage::of(&filters, domain)
    else {
        return vec![warning(format!(
            "The conditions of \"{definition}\" tell over 50,000 kinds of case apart, so gaps and \
             ties were not looked for."
        ))];
    };
    let name = |variant: usize| &list.terms[variant].0;
    let tie = |([first, second], example): &([usize; 2], Event)| {
        let (first, second, case) = (name(*first), name(*second), case(example));
        warning(format!(
            "The variants \"{first}\" and \"{second}\" of \"{definition}\" tie for {case}, so the \
             earlier is taken. Narrow one of their conditions."
        ))
    };
    // A variant that loses whenever a value is set may be meant for the cases that come before it is set.
    let may_be_unset = |filter: &&Filter| {
        filter.iter().any(|(name, _)| flat.workflow.attributes.get(name).is_none())
    };
    let is_surely_unused =
        |it: &usize| !filters.iter().any(may_be_unset) && !ties.iter().any(|tie| tie.0[1] == *it);
    let unused = never_first.into_iter().filter(is_surely_unused).map(|variant| {
        warning(format!(
            "No case can get the variant \"{}\" of \"{definition}\". Correct its condition, or remove it.",
            name(variant)
        ))
    });
    let uncovered = uncovered.map(|example| error(gap(&definition, &example)));
    uncovered.into_iter().chain(ties.iter().map(tie)).chain(unused).collect()
}

/// The values that an attribute may have. `asked` are the ranges that conditions name.
fn values(laws: &[&AttributeLaw], asked: impl Iterator<Item = Range>) -> Vec<Condition> {
    let range = |low, high| Range::new(low, high, Unit::Plain).map(Condition::In);
    let mut values = Vec::new();
    let mut steps = Vec::new();
    for law in laws {
        match law {
            AttributeLaw::OneOf(list) => {
                values.extend(list.iter().map(|it| Condition::Is(it.0.clone())))
            }
            AttributeLaw::Between(low, high) => values.extend(range(*low, *high)),
            AttributeLaw::Normal(..) => values.extend(range(f64::NEG_INFINITY, f64::INFINITY)),
            AttributeLaw::Add(step) => steps.push(*step),
        }
    }
    if steps.is_empty() {
        return values;
    }
    let ends: Vec<[f64; 2]> = match values.is_empty() {
        true => steps.iter().map(|&step| [step; 2]).collect(),
        false => values.iter().filter_map(|it| Some(it.range()?.ends())).collect(),
    };
    let [least, most] =
        [f64::min, f64::max].map(|pick| ends.iter().flatten().copied().reduce(pick));
    let low = least.filter(|_| steps.iter().all(|&it| it >= 0.0)).unwrap_or(f64::NEG_INFINITY);
    let high = most.filter(|_| steps.iter().all(|&it| it <= 0.0)).unwrap_or(f64::INFINITY);
    let is_whole = ends.iter().all(|[low, high]| low == high && low.fract() == 0.0)
        && steps.iter().all(|step| step.fract() == 0.0);
    if !is_whole {
        return Vec::from_iter(range(low, high));
    }
    // The whole numbers next to the ends of the ranges are enough to find every kind of case.
    let near = |end: f64| [end.floor() - 1.0, end.floor(), end.floor() + 1.0];
    let numbers = asked.flat_map(|it| it.ends()).chain(least).flat_map(near);
    let possible = numbers.filter(|it| it.is_finite() && (low..=high).contains(it));
    possible.map(|number| Condition::Is(number.into())).collect()
}
