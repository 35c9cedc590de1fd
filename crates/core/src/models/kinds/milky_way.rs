//! The Milky Way as a Miyamoto-Nagai disk, a Hernquist bulge and nucleus, and an NFW halo. The default numbers are
//! those of `MilkyWayPotential` in gala (Price-Whelan 2017).

use super::{Hernquist, MiyamotoNagai, Nfw};
use crate::models::Fallback::Quantity;
use crate::models::{Kind, Parameter, Potential};
use crate::vector::{self, Vector};

pub const KIND: Kind = Kind {
    name: "milky_way",
    summary: "A Miyamoto-Nagai disk, a Hernquist bulge and nucleus, and an NFW halo, as in gala",
    parameters: &[
        Parameter::mass("disk_mass", "M of the disk").or(Quantity("6.8e10 Msun")),
        Parameter::length("disk_radius", "Its a").or(Quantity("3 kpc")),
        Parameter::length("disk_height", "Its b").or(Quantity("0.28 kpc")),
        Parameter::mass("bulge_mass", "That of the bulge").or(Quantity("5e9 Msun")),
        Parameter::length("bulge_radius", "Its scale radius").or(Quantity("1 kpc")),
        Parameter::mass("nucleus_mass", "That of the nucleus").or(Quantity("1.71e9 Msun")),
        Parameter::length("nucleus_radius", "Its scale radius").or(Quantity("0.07 kpc")),
        Parameter::mass("halo_mass", "4π ρₛ a³ of the halo").or(Quantity("5.4e11 Msun")),
        Parameter::length("halo_radius", "Its scale radius").or(Quantity("15.62 kpc")),
    ],
    outline: None,
    potential: Some(|values, _| {
        Box::new(MilkyWay {
            disk: MiyamotoNagai { mass: values[0], scale_radius: values[1], scale_height: values[2] },
            bulge: Hernquist { mass: values[3], scale_radius: values[4] },
            nucleus: Hernquist { mass: values[5], scale_radius: values[6] },
            halo: Nfw { scale_mass: values[7], scale_radius: values[8] },
        })
    }),
};

struct MilkyWay {
    disk: MiyamotoNagai,
    bulge: Hernquist,
    nucleus: Hernquist,
    halo: Nfw,
}

impl MilkyWay {
    fn parts(&self) -> [&dyn Potential; 4] {
        [&self.disk, &self.bulge, &self.nucleus, &self.halo]
    }
}

impl Potential for MilkyWay {
    fn potential_at(&self, position: Vector) -> f64 {
        self.parts().iter().map(|part| part.potential_at(position)).sum()
    }

    fn pull_at(&self, position: Vector) -> Vector {
        self.parts().iter().fold([0.0; 3], |sum, part| vector::add(sum, part.pull_at(position)))
    }

    fn closing(&self, position: Vector, move_by: Vector) -> f64 {
        self.parts().iter().map(|part| part.closing(position, move_by)).fold(f64::MIN, f64::max)
    }

    fn density_at(&self, position: Vector) -> f64 {
        self.parts().iter().map(|part| part.density_at(position)).sum()
    }
}
