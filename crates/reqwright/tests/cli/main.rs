//! The command line, driven as a user would drive it.

mod animate;
mod bind;
mod blame;
mod docs;
mod evidence;
mod explore;
mod generate;
mod init;
mod judge;
mod reach;
mod scheduler;
mod simulate;
mod support;
mod targets;
mod thesis;
