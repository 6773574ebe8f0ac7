//! The reservation that a usage file favours, in whole nodes, as a quote to add in one step.

use askama::{Template, filters::HtmlSafe};
use rust_decimal::Decimal;
use serde_json::json;
use time::Date;
use uuid::Uuid;

use crate::{
    domain::{
        cost::sizing::{self, Rates},
        evaluation::{Id, Model, Quote, Row},
        field::{Part, QUOTE},
        number::format_number,
        record::Record,
    },
    import::usage::Offer,
    paths::edit_link,
    web::{Form, editor::warning, input::currencies},
};

/// Taken for a node's size while no quote of the row gives one.
const USUAL_NODE: u32 = 8;

#[derive(Template)]
#[template(path = "comparison/best_size.html")]
pub struct BestSize {
    address: String,
    form: Form,
    nodes: u32,
    node_size: u32,
    /// The input for a currency, if the row's quotes give none.
    currency_input: Option<String>,
    warning: Option<&'static str>,
}

impl HtmlSafe for BestSize {}

impl BestSize {
    /// `None` if no whole node is worth reserving.
    pub fn of(
        record: &Record,
        row: &Row,
        curve: &[Decimal],
        offer: &Offer<'_>,
        rates: Rates,
        today: Date,
    ) -> Option<Self> {
        let like = row.quotes.iter().filter(|quote| quote.model.is_some_and(Model::is_committed));
        let like = like.min_by_key(|quote| !quote.chosen).cloned().unwrap_or_default();
        let node_size =
            [&like].into_iter().chain(&row.quotes).find_map(|quote| quote.gpus_per_node.filter(|&it| it > 0));
        let node_size = node_size.unwrap_or(USUAL_NODE);
        let nodes = sizing::best_in_nodes(curve, rates, node_size).ok().filter(|&nodes| nodes > 0)?;
        let size = Quote {
            model: Some(Model::Reserved),
            nodes: Some(nodes),
            gpus_per_node: Some(node_size),
            ..Quote::default()
        };
        let bursts = offer.burst_hours(&size.with_ramp_in(row)).unwrap_or_default();
        let values = json!({
            "provider": like.provider,
            "model": like.model.or(size.model),
            "rate": rates.reserved,
            "currency": like.currency,
            "quoted_on": like.quoted_on.unwrap_or(today),
            "valid_until": like.valid_until,
            "nodes": nodes,
            "gpus_per_node": node_size,
            "overflow_rate": rates.burst,
            "burst_hours.low": bursts.low,
            "burst_hours.base": bursts.base,
            "burst_hours.high": bursts.high,
        });
        let mut form = Form::default().with("version", record.state.version);
        form.ensure_id(Uuid::new_v4());
        let part = Part::Quote(row.id.clone(), form.new_id('q', 1));
        for field in QUOTE {
            form.fill_one(&part.at(field.key).to_string(), field.kind, &values[field.key]);
        }
        let currency_input = like.currency.is_none().then(|| part.at("currency").to_string());
        let address = edit_link(&record.number, &Part::Quote(row.id.clone(), Id::default()).at(""));
        Some(Self { address, form, nodes, node_size, currency_input, warning: warning(record) })
    }

    fn gpus(&self) -> String {
        format_number(Decimal::from(self.nodes) * Decimal::from(self.node_size))
    }
}
