//! The public library, as a program that embeds it would use it.

mod agents;
mod binary;
mod events;
mod host;
mod oversight;
mod screens;
mod state;
mod support;
mod tasks;
