//! Takes out of a script whatever its difference does not need.

use serde_json::Value;

use crate::Result;
use crate::hadoop::Hadoop;
use crate::trial::Trial;

/// Cuts operations, settings and parts of allocation files until none can go.
pub fn shrink(hadoop: &mut Hadoop, trial: Trial) -> Result<Trial> {
    let mut shrinker = Shrinker { hadoop, best: trial };
    loop {
        let before = shrinker.best.script.clone();
        shrinker.cut_operations()?;
        shrinker.cut_settings()?;
        for line in (0..shrinker.best.script.len()).rev() {
            shrinker.cut_elements(line)?;
        }
        if shrinker.best.script == before {
            return Ok(shrinker.best);
        }
    }
}

struct Shrinker<'a> {
    hadoop: &'a mut Hadoop,
    best: Trial,
}

impl Shrinker<'_> {
    /// Keeps the edit if the answers still differ.
    fn attempt(&mut self, edit: impl FnOnce(&mut Vec<Value>)) -> Result<()> {
        let mut script = self.best.script.clone();
        edit(&mut script);
        let trial = Trial::run(self.hadoop, &script)?;
        if !trial.agrees() {
            self.best = trial;
        }
        Ok(())
    }

    fn cut_operations(&mut self) -> Result<()> {
        let mut stride = self.best.script.len() / 2;
        while stride > 0 {
            for start in (1..self.best.script.len()).step_by(stride).rev() {
                if start + stride < self.best.script.len() {
                    self.attempt(|script| drop(script.drain(start..start + stride)))?;
                }
            }
            stride /= 2;
        }
        Ok(())
    }

    fn cut_settings(&mut self) -> Result<()> {
        for key in self.best.script[0]["site"].as_object().cloned().unwrap_or_default().keys() {
            self.attempt(|script| drop(script[0]["site"].as_object_mut().map(|site| site.shift_remove(key))))?;
        }
        Ok(())
    }

    /// Generated files have a whole element, or one tag of a longer one, on each line.
    fn cut_elements(&mut self, line: usize) -> Result<()> {
        let rows = |trial: &Trial| -> Vec<String> {
            let text = trial.script.get(line).and_then(|line| line["allocations"].as_str());
            text.unwrap_or_default().lines().map(str::to_owned).collect()
        };
        for start in (1..rows(&self.best).len()).rev() {
            let mut rows = rows(&self.best);
            let mut depth = 0;
            let closes = |row: &String| {
                depth += row.matches('<').count() as isize - 2 * row.matches("</").count() as isize;
                depth <= 0
            };
            if let Some(length) = rows.iter().skip(start).position(closes).filter(|_| depth == 0) {
                rows.drain(start..=start + length);
                self.attempt(|script| script[line]["allocations"] = rows.join("\n").into())?;
            }
        }
        Ok(())
    }
}
