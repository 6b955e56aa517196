//! Drivers, bindings and log readers.
