//! Real git, in temporary folders with a home of their own.

mod copies;
mod crash;
mod diff;
mod ensure;
mod merge;
mod pull;
mod retire;
mod submodules;
mod world;
