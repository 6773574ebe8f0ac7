//! The leads hear once of spend that nobody approved.

use rentgate::domain::access::Role;
use time::macros::date;

use super::smtp::MailServer;
use crate::{
    api::program::Team,
    spend::days,
    support::{TestApp, training},
};

#[tokio::test]
async fn every_lead_hears_once_however_often_the_month_is_posted() {
    let mut server = MailServer::start("starttls");
    let team = Team::on(TestApp::start_with(server.settings()).await).await;
    let app = &team.app;
    app.person("Wei Li", &[Role::Lead]).await;
    app.approved(training()).await;
    app.set_date(date!(2027 - 02 - 05));
    server.headlines(app).await;
    let covered = days(1..=3, "m1", "rg-1", "1");
    team.add(&covered).await;
    assert_eq!(server.headlines(app).await, [""; 0]);

    team.add(&(covered.clone() + &days(1..=2, "m2", "", "47000"))).await;

    let told = ["rita", "wei"].map(|lead| format!("{lead}: Spend without an approval: USD 94,000.00"));
    assert_eq!(server.headlines(app).await, told);
    team.add(&(covered + &days(1..=3, "m2", "", "47000"))).await;
    assert_eq!(server.headlines(app).await, [""; 0]);
}
