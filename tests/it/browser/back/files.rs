//! Whatever begins with a file: evidence, usage, a register, a bill and an invoice, and then the matching of spend.

use rentgate::domain::record::Number;
use time::macros::date;

use super::tour::{Tour, page};
use crate::{
    spend::{bill, days},
    support::training,
};

const JOBS: &str = "job,start,end,gpus,state\n1,2027-02-01T08:00Z,2027-02-03T20:00Z,4,completed\n";
const REGISTER: &str = "PO,Title,Vendor,Amount\nPO-7,Sweep,Nimbus,€900\n";

/// Gives the address at which the file is read. Sending it writes nothing yet.
async fn upload(tour: &Tour, address: &str, name: &str, content: &str) -> String {
    let file = tour.file(name, content);
    tour.form(tour.app.lead(), address).with("file", &file).send_twice().await
}

pub async fn forms(tour: &Tour) {
    let (app, lead) = (&tour.app, tour.app.lead());
    let rental = app.approved(training()).await;
    let draft = lead.create(training().without("reference")).await;
    app.set_date(date!(2027 - 02 - 10));

    let (offer, empty) = (tour.file("offer.txt", "An offer"), tour.file("empty.txt", ""));
    tour.form(lead, page(draft, "/evidence"))
        .mistake("file", &empty)
        .with("subject", "about")
        .with("file", &offer)
        .take_once()
        .await;
    tour.form(lead, page(draft, "/evidence")).to("/remove").take_once().await;

    let read = upload(tour, &page(draft, "/usage/r1-1"), "jobs.csv", JOBS).await;
    tour.form(lead, read).to("/past-run").with("run", "The last sweep").take_once().await;
    let read = upload(tour, &page(rental, "/usage/r1-1"), "jobs.csv", JOBS).await;
    tour.form(lead, read).to("/actuals").mistake("useful", "many").with("useful", "280").take_once().await;

    let read = upload(tour, "/register", "register.csv", REGISTER).await;
    let preview = lead.get(&read).await.form("Preview").send().await.url;
    tour.form(lead, preview).mistake("signed_lines", "some").with("signed_lines", "").take_once().await;

    spend(tour, rental).await;
}

async fn spend(tour: &Tour, rental: Number) {
    let (lead, reviewer) = (tour.app.lead(), tour.app.reviewer());
    let links_to =
        async |page: &str, start: &str| lead.get(page).await.attributes(&format!("a[href^='{start}']"), "href");
    let lines = days(1..=3, "m1", "", "100") + &days(1..=3, "m2", "", "70").replace("research", "search");
    let read = upload(tour, "/spend/upload", "bill.csv", &bill(&lines)).await;
    tour.form(lead, read).take_once().await;

    let lines = links_to("/spend?from=2027-02-01&to=2027-02-28", "/spend/lines/").await;
    let number = rental.to_string();
    tour.form(lead, &lines[0]).mistake("record", "RG-99").with("record", &number).take_once().await;
    tour.form(lead, lines.last().unwrap()).button("start").take_once().await;
    tour.form(lead, "/spend/matches").to("/remove").take_once().await;

    let pair = tour.form(reviewer, "/spend/providers").mistake("other_provider", " ");
    pair.with("provider", "Provider A").with("other_provider", "Provider A Ltd").take_once().await;
    tour.form(reviewer, "/spend/providers").to("/undo").take_once().await;

    let bills = links_to("/spend/bills", "/spend/bills/").await;
    tour.form(lead, &bills[0])
        .to("/remove")
        .mistake("reason", " ")
        .with("reason", "The wrong account")
        .take_once()
        .await;

    let read = upload(tour, "/spend/invoice", "invoice.txt", "An invoice").await;
    let invoice =
        tour.form(lead, read).mistake("amount", "much").with("provider", "Provider A").with("number", "2027-0311");
    invoice
        .with("from", "2027-02-01")
        .with("to", "2027-02-09")
        .with("amount", "4000")
        .with("currency", "USD")
        .take_once()
        .await;
}
