//! The flags that name a Hadoop configuration.

use std::path::PathBuf;

use clap::Args;

use crate::config::Release;
use crate::scenario::ConfigFiles;

#[derive(Args, Clone, Debug, Default)]
#[command(next_help_heading = "Hadoop configuration")]
pub(super) struct ConfigArgs {
    /// The allocation file, fair-scheduler.xml [default: that of --conf-dir, else no declared queue]
    #[arg(long, value_name = "FILE")]
    allocations: Option<PathBuf>,
    /// yarn-site.xml, core-site.xml, resource-types.xml, node-resources.xml, sls-runner.xml or a saved /conf; may be repeated
    #[arg(long, value_name = "FILE")]
    site: Vec<PathBuf>,
    /// A Hadoop configuration folder, whose files the other flags override
    #[arg(long, value_name = "DIR")]
    conf_dir: Option<PathBuf>,
    /// A site property, over those of the files; may be repeated
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
    /// Named container sizes, resource-profiles.json
    #[arg(long, value_name = "FILE")]
    profiles: Option<PathBuf>,
    /// Such as "65536 mb, 16 vcores" [default: from the site files, else 10240 mb, 10 vcores]
    #[arg(long, value_name = "SIZE")]
    node_size: Option<String>,
    /// The release of Apache Hadoop to follow, from 2.10 on, such as 3.3 or 3.3.6; 2.6 to 2.9 get warnings of what differs
    #[arg(long, value_name = "VERSION", default_value_t)]
    hadoop: Release,
}

impl ConfigArgs {
    pub(super) fn files(&self) -> ConfigFiles {
        let Self { allocations, site, conf_dir, set, profiles, node_size, hadoop } = self.clone();
        ConfigFiles { allocations, site, conf_dir, set, profiles, node_size, hadoop }
    }
}
