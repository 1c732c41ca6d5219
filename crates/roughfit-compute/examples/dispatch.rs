//! Shows which vector instructions each ceiling selects on this CPU.

use roughfit_compute::Level;

fn main() {
    for ceiling in Level::ALL {
        ceiling.hold_this_thread();
        println!("{ceiling:?}: {:?}", Level::current());
    }
}
