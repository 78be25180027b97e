//! Writes small `.pd` files the way PDT does.

/// An object of a project: its position in the file.
pub type Id = usize;

#[derive(Default)]
pub struct Project {
    /// Each object's type and the XML of its fields.
    objects: Vec<(&'static str, String)>,
    listed: Vec<Id>,
}

const LISTS: &[(&str, &str)] = &[
    ("Agent", "agents"),
    ("Actor", "actors"),
    ("Capability", "capabilities"),
    ("Plan", "plans"),
    ("Message", "messages"),
    ("Percept", "percepts"),
    ("Action", "actions"),
    ("Goal", "goals"),
    ("Role", "roles"),
    ("Scenario", "scenarios"),
    ("Protocol", "protocols"),
    ("Data", "data"),
];

impl Project {
    /// An object that the model does not list.
    pub fn unlisted(&mut self, kind: &'static str, name: &str) -> Id {
        self.objects.push((kind, format!("<base type=\"Entity\"><field name=\"name\">{name}</field></base>")));
        self.objects.len() - 1
    }

    pub fn add<const N: usize>(&mut self, kind: &'static str, names: [&str; N]) -> [Id; N] {
        let ids = names.map(|name| self.unlisted(kind, name));
        self.listed.extend(ids);
        ids
    }

    /// Messages, each as the link by which plans refer to it.
    pub fn messages<const N: usize>(&mut self, names: [&str; N]) -> [Id; N] {
        self.add("Message", names).map(|message| {
            let link = self.link("MessageDistributionPair", "type", message);
            self.list(message, "distribution", &[link]);
            link
        })
    }

    /// A nameless object with one field, which holds one object.
    pub fn link(&mut self, kind: &'static str, field: &str, target: Id) -> Id {
        let link = self.unlisted(kind, "");
        self.text(link, field, &reference(target));
        link
    }

    pub fn protocol(&mut self, name: &str, auml: &str) {
        let [protocol] = self.add("Protocol", [name]);
        self.text(protocol, "aumlText", auml);
    }

    pub fn scenario(&mut self, name: &str, subjects: &[Id]) -> Id {
        let [scenario] = self.add("Scenario", [name]);
        let steps: Vec<_> = subjects.iter().map(|&subject| self.link("Step", "step", subject)).collect();
        self.list(scenario, "steps", &steps);
        scenario
    }

    pub fn list(&mut self, object: Id, field: &str, members: &[Id]) {
        self.text(object, field, &list(members.iter().copied()));
    }

    pub fn text(&mut self, object: Id, field: &str, xml: &str) {
        self.objects[object].1 += &format!("<field name=\"{field}\">{xml}</field>");
    }

    /// The first object starts on line 2, and each takes one line unless its text has more.
    pub fn xml(&self) -> String {
        let define = |(id, (kind, fields)): (Id, &(&str, String))| {
            format!("<object type=\"{kind}\" id=\"{id}\">{fields}</object>\n")
        };
        let objects: String = self.objects.iter().enumerate().map(define).collect();
        let of_kind = |kind| list(self.listed.iter().copied().filter(|&id| self.objects[id].0 == kind));
        let lists: String =
            LISTS.iter().map(|&(kind, name)| format!("<field name=\"{name}\">{}</field>", of_kind(kind))).collect();
        format!(
            "<jacob version=\"3.0\"><object type=\"PrometheusProject\" id=\"project\"><field name=\"diagramSettings\"><list>\n\
             {objects}</list></field>\n\
             <field name=\"model\"><object type=\"PrometheusModelData\" id=\"model\">{lists}</object></field></object></jacob>"
        )
    }
}

fn reference(id: Id) -> String {
    format!("<object ref=\"{id}\"/>")
}

fn list(members: impl Iterator<Item = Id>) -> String {
    format!("<list>{}</list>", members.map(reference).collect::<String>())
}

/// A project that uses most of what the reader knows.
pub fn shop() -> Project {
    let mut pd = Project::default();
    let [buyer, seller] = pd.add("Agent", ["Buyer", "Seller &amp; Co"]);
    let [ask, offer, unowned] = pd.add("Plan", ["Ask", "Offer", "Unowned"]);
    let [request, quote, advert] = pd.messages(["Request", "Quote", "Advert"]);
    let [wish, paid] = pd.add("Percept", ["Wish", "Paid"]);
    let ([charge], [cashier]) = (pd.add("Action", ["Charge"]), pd.add("Role", ["Cashier"]));
    let [sell, online, by_post] = pd.add("Goal", ["Sell", "Online", "By post"]);
    let [outer, inner] = pd.add("Capability", ["Selling", "Quoting"]);
    let [stock, prices] = pd.add("Data", ["Stock", "Prices"]);
    pd.add("Actor", ["Bank"]);
    pd.protocol(
        "Sale",
        "start Other name\nagent B Buyer\nagent S Seller &amp; Co\nmessage B S Request\nmessage S B Quote",
    );
    pd.scenario("Checkout", &[paid, sell, charge]);
    pd.list(sell, "subGoals", &[online, by_post]);
    pd.text(sell, "orRefined", ":true");

    pd.list(buyer, "includedPlans", &[ask]);
    pd.list(ask, "percepts", &[wish]);
    pd.list(ask, "incomingMessages", &[quote]);
    pd.list(ask, "outgoingMessages", &[request]);

    pd.list(seller, "roles", &[cashier]);
    pd.list(advert, "fromEntities", &[seller]);
    pd.list(seller, "actions", &[charge]);
    pd.list(seller, "includedCapabilities", &[outer]);
    pd.list(outer, "includedCapabilities", &[inner, outer]);
    pd.list(inner, "includedPlans", &[offer]);
    pd.list(offer, "triggers", &[request]);
    pd.list(offer, "percepts", &[paid]);
    pd.list(offer, "outgoingMessages", &[quote]);
    let deleted = pd.unlisted("Action", "Deleted");
    pd.list(offer, "actions", &[charge, deleted]);
    pd.list(offer, "goals", &[sell]);

    let posted = pd.add("Message", ["Low", "Dear"]).map(|event| pd.link("PostedEvent", "type", event));
    pd.list(stock, "postedEvents", &posted[..1]);
    pd.list(prices, "postedEvents", &posted[1..]);
    let [writes, reads] = [stock, prices].map(|data| pd.link("DataConnection", "type", data));
    pd.list(writes, "writingEntities", &[offer]);
    pd.list(reads, "writingEntities", &[unowned]);
    pd.list(offer, "data", &[writes, reads]);
    pd
}
