//! The command line, driven as a user would drive it.

mod animate;
mod bind;
mod blame;
mod conditions;
mod docs;
mod environment;
mod evidence;
mod explore;
mod generate;
mod init;
mod irrigation;
mod judge;
mod notation;
mod reach;
mod scenarios;
mod scheduler;
mod simulate;
mod support;
mod targets;
mod thesis;
