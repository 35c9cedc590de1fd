//! Models against their formulas, and drawn bodies against the equilibria that they should have.

use std::f64::consts::{PI, SQRT_2};
use std::num::NonZeroUsize;
use std::ops::Range;

use pavane_core::gravity::Kernel;
use pavane_core::machine::{Interrupt, Workers};
use pavane_core::models::{
    Axis, Component, Distribution, Flaw, Galaxy, KINDS, Kind, MassLaw, Model, Potential, Velocities, balance,
};
use pavane_core::vector::{self, norm, square};
use pavane_core::{Bodies, Vector};

fn model(name: &str, values: &[f64]) -> Model {
    Model::new(Kind::named(name).unwrap(), values).unwrap()
}

fn spread(name: &str, values: &[f64]) -> Distribution {
    model(name, values).distribution(false).unwrap()
}

fn part(name: &str, values: &[f64]) -> Component {
    Component::new(spread(name, values))
}

fn spheres() -> [Component; 6] {
    [
        part("plummer", &[1.0, 1.0, 100.0]),
        part("hernquist", &[1.0, 1.0, 1000.0]),
        part("nfw", &[1.0, 1.0, 10.0, 0.5]),
        part("king", &[1.0, 1.0, 6.0]),
        part("isothermal_in_nfw", &[1.0, 1.0, 10.0, 10.0]),
        part("uniform", &[1.0, 1.0]),
    ]
}

fn galaxy<'a>(components: &'a [Component], backgrounds: &'a [Box<dyn Potential>]) -> Galaxy<'a> {
    Galaxy { components, backgrounds, kernel: Kernel::Spline, gravitational_constant: 1.0 }
}

/// So many bodies of the first component.
fn draw_in(galaxy: Galaxy, count: usize) -> Bodies {
    let mut bodies = Bodies::default();
    bodies.grow(count).unwrap();
    galaxy.sampler(0).unwrap().fill(&mut bodies, 0..count, 7, &Workers::default());
    bodies
}

fn draw(components: &[Component], count: usize) -> Bodies {
    draw_in(galaxy(components, &[]), count)
}

/// The mean of `value` over the bodies whose `radius` lies in a range.
fn mean(bodies: &Bodies, radius: fn(Vector) -> f64, range: Range<f64>, value: impl Fn(Vector, Vector) -> f64) -> f64 {
    let motions = bodies.positions().iter().zip(bodies.velocities());
    let values: Vec<f64> = motions.filter(|(x, _)| range.contains(&radius(**x))).map(|(&x, &v)| value(x, v)).collect();
    values.iter().sum::<f64>() / values.len() as f64
}

const ALL: Range<f64> = 0.0..f64::INFINITY;

fn across([x, y, _]: Vector) -> f64 {
    x.hypot(y)
}

#[track_caller]
fn assert_near(found: f64, expected: f64, tolerance: f64) {
    assert!((found / expected - 1.0).abs() <= tolerance, "{found} is not {expected} to within {tolerance}");
}

#[test]
fn each_potential_has_the_pull_and_the_density_of_its_derivatives() {
    for kind in KINDS.iter().filter(|kind| kind.has_potential()) {
        let values = [1.9, 0.8, 1.3, 0.5, 0.7, 0.3, 0.2, 3.0, 2.0];
        let field = Model::new(kind, &values[..kind.parameters.len()]).unwrap().potential(2.0).unwrap();
        for position in [[0.3, -0.2, 0.1], [0.02, 0.03, -0.05], [4.0, 1.0, -2.0]] {
            let (step, mut divergence) = (1e-4 * norm(position), 0.0);
            for axis in 0..3 {
                let [before, after] =
                    [-step, step].map(|by| std::array::from_fn(|n| position[n] + by * f64::from(n == axis)));
                let slope = (field.potential_at(after) - field.potential_at(before)) / (2.0 * step);
                assert_near(field.pull_at(position)[axis], -slope, 1e-6);
                divergence += (field.pull_at(after)[axis] - field.pull_at(before)[axis]) / (2.0 * step);
            }
            let miss = 4.0 * PI * field.density_at(position) + divergence;
            assert!(miss.abs() < 1e-6 * norm(field.pull_at(position)) / norm(position), "{}", kind.name);
        }
    }
}

#[test]
fn profiles_hold_their_stated_masses() {
    let [plummer, hernquist, nfw, ..] = spheres().map(|sphere| sphere.distribution);
    let growth = |x: f64| x.ln_1p() - x / (1.0 + x);
    for radius in [0.01, 0.5, 2.0, 10.0] {
        assert_near(plummer.mass_within(radius), (radius / f64::hypot(radius, 1.0)).powi(3), 2e-3);
        assert_near(hernquist.mass_within(radius), (radius / (1.0 + radius)).powi(2), 4e-3);
        assert_near(nfw.mass_within(radius), growth(radius) / growth(10.0), 1e-9);
        assert_near(spread("disk", &[1.0, 1.0, 0.2]).mass_within(radius), 1.0 - (1.0 + radius) * (-radius).exp(), 1e-4);
    }
    assert_eq!([plummer.mass(), hernquist.mass()], [1.0; 2]);
    assert!((1.15..1.25).contains(&nfw.mass()));
    for sphere in spheres().map(|sphere| sphere.distribution) {
        for share in [1e-9, 1e-4, 0.3, 0.9, 0.999] {
            assert_near(
                sphere.mass_within(sphere.profile().unwrap().radius_holding(share)),
                share * sphere.mass(),
                2e-4,
            );
        }
    }
}

#[test]
fn king_models_have_his_concentrations() {
    for (depth, concentration) in [(3.0, 0.672), (6.0, 1.255), (9.0, 2.119), (12.0, 2.739)] {
        assert_near(spread("king", &[1.0, 1.0, depth]).profile().unwrap().edge().log10(), concentration, 1e-3);
    }
}

#[test]
fn a_thin_disk_has_the_rotation_curve_of_freeman() {
    // v² = 2 y² (I₀ K₀ − I₁ K₁) at y = R / 2, with the Bessel functions at y = ½, 1 and 2.
    let bessel = [
        (0.5, [1.063_483_37, 0.924_419_07, 0.257_894_31, 1.656_441_12]),
        (1.0, [1.266_065_88, 0.421_024_44, 0.565_159_10, 0.601_907_23]),
        (2.0, [2.279_585_30, 0.113_893_87, 1.590_636_85, 0.139_865_88]),
    ];
    for (y, [i0, k0, i1, k1]) in bessel {
        let found = spread("disk", &[1.0, 1.0, 0.0]).circular_speeds(&[2.0 * y], 1.0)[0];
        assert_near(found * found, 2.0 * y * y * (i0 * k0 - i1 * k1), 1e-3);
    }
}

#[test]
fn every_sphere_is_settled_and_obeys_the_virial_theorem() {
    for sphere in spheres() {
        let components = [sphere];
        assert!(galaxy(&components, &[]).sampler(0).unwrap().unsettled() < 1e-3, "{:?}", components[0]);
        let (bodies, sphere) = (draw(&components, 100_000), &components[0].distribution);
        let virial = mean(&bodies, norm, ALL, |x, _| sphere.mass_within(norm(x)) / norm(x));
        assert_near(mean(&bodies, norm, ALL, |_, v| square(v)), virial, 0.01);
        let half = sphere.profile().unwrap().radius_holding(0.5);
        assert_near(mean(&bodies, norm, ALL, |x, _| f64::from(norm(x) < half)), 0.5, 0.01);
    }
}

/// σ² = ∫ ρ M / r² dr / ρ, from the radius outward.
fn jeans(sphere: &Distribution, enclosed: impl Fn(f64) -> f64, radius: f64) -> f64 {
    let radii = (0..300).map(|step| radius * (0.02 * (f64::from(step) + 0.5)).exp());
    radii.map(|r| 0.02 * sphere.density(r) * enclosed(r) / r).sum::<f64>() / sphere.density(radius)
}

#[test]
fn a_bulge_has_the_dispersion_of_jeans_in_a_halo_with_a_black_hole() {
    let parts =
        [part("hernquist", &[1.0, 1.0, 1e3]), part("black_hole", &[0.05]), part("nfw", &[20.0, 8.0, 10.0, 0.5])];
    let backgrounds = [model("plummer", &[3.0, 5.0, 1.0]).potential(1.0).unwrap()];
    let bodies = draw_in(galaxy(&parts, &backgrounds), 400_000);
    let enclosed =
        |r: f64| parts.iter().map(|it| it.distribution.mass_within(r)).sum::<f64>() + 3.0 * (r / r.hypot(5.0)).powi(3);
    for radius in [0.2, 1.0, 5.0, 20.0] {
        let (shell, expected) = (radius / 1.15..radius * 1.15, jeans(&parts[0].distribution, enclosed, radius));
        assert_near(mean(&bodies, norm, shell.clone(), |_, v| square(v) / 3.0), expected, 0.03);
        assert_near(mean(&bodies, norm, shell, |x, v| vector::dot(x, v).powi(2) / square(x)), expected, 0.05);
    }
}

/// Σ m x · a, along the plane and across it, summed over pairs with Plummer's softening.
fn virials(bodies: &Bodies, softening: f64) -> [f64; 2] {
    let (positions, mass, mut sums) = (bodies.positions(), bodies.masses()[0], [0.0; 2]);
    for (count, &this) in positions.iter().enumerate() {
        for &that in &positions[..count] {
            let apart @ [x, y, z] = vector::sub(this, that);
            let squared = square(apart) + softening * softening;
            let pull = mass * mass / (squared * squared.sqrt());
            sums = [sums[0] + pull * (x * x + y * y), sums[1] + pull * z * z];
        }
    }
    sums
}

#[test]
fn softened_bodies_balance_their_softened_pull() {
    let flat = |name, values| Component::new(model(name, values).distribution(true).unwrap());
    let disk = [1.0, 1.0, 0.2];
    for part in
        [part("hernquist", &[1.0, 1.0, 30.0]), part("disk", &disk), flat("disk", &disk), flat("king", &[1.0, 2.0, 4.0])]
    {
        let parts = [Component { softening: 0.3, toomre_q: 1.0, ..part }];
        let bodies = draw_in(Galaxy { kernel: Kernel::Plummer, ..galaxy(&parts, &[]) }, 12_000);
        let [along, upward] = virials(&bodies, 0.3);
        assert_near(mean(&bodies, norm, ALL, |_, [x, y, _]| x * x + y * y), along, 0.04);
        if parts[0].distribution.thickness() == Some(0.0) {
            assert!(bodies.positions().iter().chain(bodies.velocities()).all(|vector| vector[2].to_bits() == 0));
        } else {
            assert_near(mean(&bodies, norm, ALL, |_, [.., z]| z * z), upward, 0.05);
        }
    }
}

#[test]
fn a_disk_has_its_toomre_q_its_thickness_and_its_lag() {
    // The disk is too light to count, so v_c = 1 and κ = √2 / R.
    let (mass, toomre_q, thickness) = (0.002, 100.0, 0.05);
    let parts = [Component { toomre_q, ..part("disk", &[mass, 1.0, thickness]) }];
    let backgrounds = [model("logarithmic", &[1.0, 1e-3, 1.0]).potential(1.0).unwrap()];
    let bodies = draw_in(galaxy(&parts, &backgrounds), 400_000);
    assert_near(mean(&bodies, across, ALL, |x, _| across(x)), 2.0, 0.005);
    assert_near(mean(&bodies, across, ALL, |x, _| x[2] * x[2]), (PI * thickness).powi(2) / 12.0, 0.01);
    for radius in [1.0, 2.0, 4.0] {
        let ring = || radius - 0.08..radius + 0.08;
        let radial = mean(&bodies, across, ring(), |x, v| ((x[0] * v[0] + x[1] * v[1]) / across(x)).powi(2));
        let density = mass / (2.0 * PI) * f64::exp(-radius);
        assert_near(radial.sqrt() * SQRT_2 / radius / (3.36 * density), toomre_q, 0.03);
        let speed = |x: Vector, v: Vector| vector::cross(x, v)[2] / across(x);
        let rotation = mean(&bodies, across, ring(), speed);
        assert_near(mean(&bodies, across, ring(), |x, v| (speed(x, v) - rotation).powi(2)), 0.5 * radial, 0.06);
        assert_near(rotation * rotation, 1.0 + radial * (2.5 - 3.0 * radius), 0.004);
    }
}

#[test]
fn circular_and_bound_speeds_follow_the_pull() {
    let [plummer, ..] = spheres();
    let circular = |x: Vector| (plummer.distribution.mass_within(norm(x)) / norm(x)).sqrt();
    let with = |velocities, axis, speed_factor| {
        draw(&[Component { velocities, axis, speed_factor, ..plummer.clone() }], 20_000)
    };
    let spin = |bodies: &Bodies| mean(bodies, norm, ALL, |x, v| vector::cross(x, v)[2].signum());

    let bodies = with(Velocities::Circular, Axis::Common, 2.0);
    assert!(mean(&bodies, norm, ALL, |x, v| (norm(v) / circular(x) - 2.0).abs() + vector::dot(x, v).abs()) < 1e-5);
    assert_eq!((spin(&bodies), spin(&with(Velocities::Equilibrium, Axis::Common, 1.0))), (1.0, 1.0));
    let bodies = with(Velocities::Bound, Axis::Random, 1.0);
    assert_near(mean(&bodies, norm, ALL, |x, v| norm(v) / circular(x)), 0.5 + 0.5 * SQRT_2, 0.003);
    assert!(spin(&bodies).abs() < 0.03);
    assert!(with(Velocities::Equilibrium, Axis::Random, 0.0).velocities().iter().all(|v| *v == [0.0; 3]));
}

#[test]
fn what_has_no_equilibrium_says_so() {
    let unsettled = |parts: &[Component]| galaxy(parts, &[]).sampler(0).map(|sampler| sampler.unsettled());
    let [plummer, .., uniform] = spheres();
    assert!(unsettled(&[plummer, part("black_hole", &[1.0])]).unwrap() > 1e-3);
    assert!(unsettled(&[uniform, part("black_hole", &[0.1])]).unwrap() > 0.99);
    assert!(unsettled(&[Component { toomre_q: 10.0, ..part("disk", &[1.0, 1.0, 0.1]) }]).unwrap() > 0.5);
    assert_eq!(unsettled(&[part("plummer", &[0.0, 1.0, 100.0])]), Err(Flaw::NothingPulls));
}

#[test]
fn mass_laws_have_their_slopes() {
    assert_near(MassLaw::uniform([1.0, 3.0]).quantile(0.25), 1.5, 1e-12);
    let integral = |power: f64, from: f64, to: f64| (to.powf(power) - from.powf(power)) / power;
    assert_near(
        MassLaw::salpeter([0.1, 100.0]).mean(),
        integral(-0.35, 0.1, 100.0) / integral(-1.35, 0.1, 100.0),
        1e-12,
    );
    let (light, heavy) = (integral(-0.3, 0.08, 0.5), 0.5 * integral(-1.3, 0.5, 100.0));
    let kroupa = MassLaw::kroupa([0.16, 200.0], 2.0);
    assert_near(kroupa.quantile(light / (light + heavy)), 1.0, 1e-9);

    let bodies = draw(&[Component { masses: Some(kroupa), ..part("plummer", &[5.0, 1.0, 100.0]) }], 50_000);
    let lightest = bodies.masses().iter().copied().fold(f64::MAX, f64::min);
    let below_the_break = bodies.masses().iter().filter(|&&mass| mass < lightest * 0.5 / 0.08).count();
    assert_near(below_the_break as f64 / 50_000.0, light / (light + heavy), 0.01);
    assert_near(bodies.masses().iter().sum(), 5.0, 1e-12);
}

#[test]
fn balancing_leaves_the_cusp_at_the_centre() {
    let ([_, hernquist, ..], count) = (spheres(), 20_000);
    let drawn = draw(std::slice::from_ref(&hernquist), count);
    let mut bodies = drawn.clone();
    balance(&mut bodies, &[(&hernquist, 0..count)]);
    let [before, after] = [&drawn, &bodies].map(|bodies| bodies.barycentre(0..count));
    assert!(norm(before.position) > 0.1 && norm(after.position) < 1e-12 && norm(after.velocity) < 1e-14);
    assert!(drawn.positions().iter().zip(bodies.positions()).all(|(&a, &b)| (norm(a) - norm(b)).abs() < 1e-3));
}

#[test]
fn the_bits_depend_on_the_seed_and_not_on_the_threads() {
    let parts = [Component { masses: Some(MassLaw::salpeter([1.0, 9.0])), ..part("disk", &[1.0, 1.0, 0.1]) }];
    let sampler = galaxy(&parts, &[]).sampler(0).unwrap();
    let [one, many, other] = [(1, 1), (3, 1), (3, 2)].map(|(threads, seed)| {
        let mut bodies = Bodies::default();
        bodies.grow(10_000).unwrap();
        sampler.fill(&mut bodies, 0..10_000, seed, &Workers::new(NonZeroUsize::new(threads), Interrupt::default()));
        bodies
    });
    assert!(one == many && one.positions()[0] != other.positions()[0]);
}
