//! Plots with a row for each body: its hosts against time, and how near it came to another.

use pavane_formats::InputError;
use pavane_picture::{Bar, Lane, Lanes, Quantity};

use super::charts::quantity;
use super::plots::{self, amount, time_unit, unit};
use super::{Plot, Summary};
use crate::{Analysis, Approach, Evidence, Host, Which};

/// The hosts of so many bodies are shown, unless others are named.
const USUAL_GUESTS: usize = 12;

/// So many hosts can be named in the legend, and the rest share a colour.
const MOST_HOSTS: usize = 6;

fn lanes(summary: &Summary, topic: String, x: Quantity, lanes: Vec<Lane>) -> Lanes {
    let (title, caption) = (summary.title.clone(), plots::caption(summary, summary.time));
    Lanes { title, caption, topic, x, lanes, ..Lanes::default() }
}

fn check_rows(count: usize, flag: &str) -> Result<(), InputError> {
    if count <= Lanes::MOST {
        return Ok(());
    }
    let cause = format_args!("{count} rows do not fit in a picture, which holds {}", Lanes::MOST);
    Err(InputError::new(cause).remedy(format_args!("ask for fewer with {flag}")))
}

pub(super) fn hosts(analysis: &Analysis, summary: &Summary, plot: &Plot) -> Result<Lanes, InputError> {
    let bodies = analysis.bodies();
    let mut guests = plot.subjects(bodies)?;
    check_rows(guests.len(), "--body")?;
    if guests.is_empty() {
        guests.extend((0..bodies.len()).filter(|&index| analysis.is_stored(index)));
        guests.sort_by(|&a, &b| bodies.masses()[b].total_cmp(&bodies.masses()[a]));
        // The heaviest has no host.
        guests.truncate(USUAL_GUESTS + 1);
    }
    let hosts = analysis.hosts(&Vec::from_iter(guests.iter().copied().map(Which::Index)))?;
    let mut ids: Vec<_> = hosts.of_each.iter().flatten().flatten().map(|host| host.id).collect();
    ids.sort_unstable();
    let mut tenures: Vec<_> = ids.chunk_by(|a, b| a == b).map(|frames| (frames.len(), frames[0])).collect();
    if tenures.is_empty() {
        let error = InputError::new("there is no heavier body to be a host in any frame");
        return Err(error.remedy("name a lighter one with --body"));
    }
    tenures.sort_by_key(|&(frames, _)| std::cmp::Reverse(frames));
    let mut named: Vec<_> = tenures.iter().take(MOST_HOSTS).map(|&(_, id)| id).collect();
    named.sort_unstable();

    let (unit, factor) = time_unit(summary, summary.time - summary.start);
    let times = &hosts.times;
    // A change lies somewhere between two frames.
    let edge = |frame: usize| factor * times[frame.saturating_sub(1)].midpoint(times[frame.min(times.len() - 1)]);
    let lane = |(&guest, hosts): (&usize, &Vec<Option<Host>>)| {
        let (mut bars, mut frame) = (Vec::new(), 0);
        for stay in hosts.chunk_by(|a, b| a == b) {
            bars.extend(stay[0].map(|Host { id, is_bound }| Bar {
                subject: named.binary_search(&id).unwrap_or(MOST_HOSTS),
                ends: [frame, frame + stay.len()].map(edge),
                is_faint: !is_bound,
            }));
            frame += stay.len();
        }
        Lane { label: bodies.label(guest), bars, ..Lane::default() }
    };
    let rows = guests.iter().zip(&hosts.of_each).map(lane).filter(|lane| plot.body.is_some() || !lane.bars.is_empty());
    let labels = named.iter().filter_map(|&id| bodies.index_of(id)).map(|index| bodies.label(index));
    let subjects = labels.chain((tenures.len() > MOST_HOSTS).then(|| "others".to_owned())).collect();
    let lanes = lanes(summary, "the host of each body".to_owned(), quantity("time", unit, false), rows.collect());
    Ok(Lanes { subjects, faint: "not bound to it".to_owned(), ..lanes })
}

pub(super) fn approaches(analysis: &Analysis, summary: &Summary, plot: &Plot) -> Result<Lanes, InputError> {
    const MEANINGS: [&str; 4] = ["interpolated", "logged", "collision", "upper limit"];
    let (bodies, count) = (analysis.bodies(), plot.count.unwrap_or(Approach::USUAL_COUNT));
    check_rows(count, "--count")?;
    let target = plot.subject(bodies)?;
    let approaches = analysis.approaches(target, count)?;
    if approaches.is_empty() {
        let error = InputError::new(format_args!("the run kept no body but {}", bodies.label(target)));
        return Err(error.remedy("run it with more bodies, or without --only"));
    }
    let (length, (time, per_time)) = (unit(summary, 0), time_unit(summary, summary.time - summary.start));
    let (speed, per_speed) = plots::speed_unit(plots::units(summary).as_ref());
    let mut subjects = vec![String::new(); MEANINGS.len()];
    let lane = |approach: Approach| {
        let subject = match approach.evidence {
            Evidence::Interpolated => 0,
            Evidence::Approach => 1,
            Evidence::Merge | Evidence::Bounce | Evidence::Contact => 2,
            Evidence::Frame => 3,
        };
        subjects[subject] = MEANINGS[subject].to_owned();
        Lane {
            label: bodies.index_of(approach.id).map(|index| bodies.label(index)).unwrap_or_default(),
            remarks: vec![
                amount(approach.distance, 5, &length),
                format!("t = {}", amount(approach.time * per_time, 6, &time)),
                format!("v = {}", amount(approach.speed * per_speed, 4, &speed)),
            ],
            bars: vec![Bar { subject, ends: [0.0, approach.distance], is_faint: false }],
        }
    };
    let (topic, rows) = (format!("closest approaches to {}", bodies.label(target)), approaches.into_iter().map(lane));
    let lanes = lanes(summary, topic, quantity("least distance", length.clone(), false), rows.collect());
    Ok(Lanes { subjects, ..lanes })
}
