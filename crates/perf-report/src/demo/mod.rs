//! The demonstration, on one screen.

use perf_audit::demo::{Findings, Forecaster};

use crate::audit::{Units, verdict};
use crate::format::{fixed, in_words, percent, thousands};
use crate::{Document, Table};

/// The three forecasters side by side, and what each measure says of them.
pub fn document(findings: &Findings) -> Document {
    let mut report = Document::new("Three forecasters, one e-mail campaign");
    report.subtitle(format!(
        "{} simulated customers each",
        thousands(findings.customers as u64)
    ));
    let rates = (findings.actions.iter())
        .map(|action| format!("{} with {}", percent(action.visit_rate), action.action));
    let cost = findings
        .actions
        .iter()
        .map(|action| action.cost)
        .fold(0.0, f64::max);
    report.paragraph(format!(
        "The chance of a visit is {} (Kevin Hillstrom's experiment, 2008). Say that a visit is worth {} and an e-mail costs {}. The company does whatever the forecast says pays best.",
        in_words(rates, "and", 3),
        fixed(findings.visit_value, 2),
        fixed(cost, 2),
    ));

    let all = [
        ("Honest", &findings.honest),
        ("Action-blind", &findings.blind),
        ("Retrained", &findings.retrained),
    ];
    let mut table = (Table::new()
        .left("Forecaster")
        .left("Leads to")
        .right("Forecast")
        .right("Observed"))
    .right("Brier loss")
    .right("Divergence")
    .left("Verdict")
    .right("Utility");
    for (name, forecaster) in all {
        let audit = &forecaster.audit;
        let (word, tone) = verdict(audit.verdict);
        table.row([
            name.to_owned(),
            in_words(audit.actions.iter().map(|action| &action.action), "and", 3),
            percent(audit.overall[0].forecast),
            percent(audit.overall[0].observed),
            fixed(audit.classical.loss, 4),
            fixed(audit.divergence.estimate, 4),
            word.to_owned(),
            fixed(utility(forecaster), 3),
        ]);
        table.tone(6, tone);
    }
    report.table(table);

    let Findings {
        honest,
        blind,
        retrained,
        ..
    } = findings;
    report.list([
        "The honest forecaster gives a rate for each action, so the company sends the better e-mail.".to_owned(),
        format!(
            "The action-blind one learnt {} when everyone got that e-mail. It predicts that rate whatever is sent, so nothing is. Rare visits are easy to predict, and it beats the honest one on Brier loss. The divergence leaves that ease out, and finds it {} points off.",
            percent(blind.forecast[0]),
            Units(blind.audit.kind).error(blind.audit.divergence.estimate),
        ),
        format!(
            "Retrained on its own log, it predicts {}, and is correct for the one action that it leads to. It still forgoes {} of the profit, which only the utility shows.",
            percent(retrained.forecast[0]),
            percent(1.0 - utility(retrained) / utility(honest)),
        ),
    ]);
    report.paragraph("So ask both whether a forecast is right and whether its decisions were good. On your own log:");
    report.code("performative audit log.csv --action COL --outcome COL --forecast COL --value 1");
    report
}

fn utility(forecaster: &Forecaster) -> f64 {
    (forecaster.audit.decisions.utility.as_ref())
        .map_or(f64::NAN, |utility| utility.realised.estimate)
}
