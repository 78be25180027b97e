// A reconstruction of the negotiation in Podorozhny, Khurshid, Perry and Zhang, "Verification of Multi-agent
// Negotiations Using the Alloy Analyzer" (2007). The paper draws the two machines; these are rebuilt from its text.
//
// A (the contractor) asks B (the contractee) to do the task M4. A run is a chain of visits to the transitions of
// their protocol machines.
module negotiation
open util/ordering[Visit] as time

abstract sig Task {}
one sig TCR, TCE, NewTCE, M3, M4, M5, B1, B3 extends Task {}

// A task structure: a tree of tasks, whose leaves are methods.
abstract sig Structure { top: Task, below: Task -> Task }
fun tasks[s: Structure]: set Task { s.top.*(s.below) }
fun methods[s: Structure]: set Task { { t: tasks[s] | no t.(s.below) } }
pred tree[s: Structure] {
  no iden & ^(s.below)
  s.below.Task in tasks[s]
  all t: tasks[s] | lone s.below.t
}
one sig OfA extends Structure {} { top = TCR and below = TCR -> (M3 + M4 + M5) }
one sig Before extends Structure {} { top = TCE and below = TCE -> B3 }
one sig After extends Structure {} { top = NewTCE and below = NewTCE -> (TCE + M4) + TCE -> B1 }

abstract sig Agent { initial: State }
one sig A, B extends Agent {}
abstract sig State {}
one sig StartA, WaitA, EvalCounterProposal, DoneA, StartB, EvalProposal, Wait2, Rejected, DoneB extends State {}
abstract sig Message {}
one sig Proposal, Counter, Refusal, Finish extends Message {}

abstract sig Transition { owner: Agent, source, dest: State, gets, sends: lone Message }
pred is[t: Transition, a: Agent, from, to: State, g, s: set Message] {
  t.owner = a and t.source = from and t.dest = to and t.gets = g and t.sends = s
}
one sig Ask, Hear, GiveUp, Tighten, Settle, Read, Agree, Refuse, Reread, Close extends Transition {}
fact Machines {
  A.initial = StartA and B.initial = StartB
  is[Ask, A, StartA, WaitA, none, Proposal]
  is[Hear, A, WaitA, EvalCounterProposal, Counter, none]
  is[GiveUp, A, WaitA, DoneA, Refusal, none]
  is[Tighten, A, EvalCounterProposal, WaitA, none, Proposal]
  is[Settle, A, EvalCounterProposal, DoneA, none, Finish]
  is[Read, B, StartB, EvalProposal, Proposal, none]
  is[Agree, B, EvalProposal, Wait2, none, Counter]
  is[Refuse, B, EvalProposal, Rejected, none, Refusal]
  is[Reread, B, Wait2, EvalProposal, Proposal, none]
  is[Close, B, Wait2, DoneB, Finish, none]
}

// One step of the run, with B's task structure and schedule after it. A short run is padded with idle visits.
sig Visit { trans: lone Transition, held: Structure, schedule: set Task }
fun earlier[v: Visit]: set Visit { { u: time/prevs[v] | u.trans.owner = v.trans.owner } }
fact Paths {
  all v: Visit | no v.trans implies no time/nexts[v].trans
  all v: Visit | some v.trans implies
    v.trans.source = (some earlier[v] implies time/max[earlier[v]].trans.dest else v.trans.owner.initial)
  all v: Visit | v.held in Before + After and v.schedule = methods[v.held]
}

// A message is taken in the visit after the one that sent it.
pred reliable { all v: Visit | some v.trans implies v.trans.gets = time/prev[v].trans.sends }
// B takes M4 into its structure when it agrees, and keeps it.
pred honest { all v: Visit | v.held = After iff Agree in (v + time/prevs[v]).trans }

pred belief {
  all v: Visit | v.trans.dest = EvalCounterProposal implies
    some u: time/prevs[v] | u.trans.dest = Wait2 and
      all w: u + time/nexts[u] | M4 in tasks[w.held] & w.schedule
}
// A recorded run: one proposal, agreed and settled.
pred recorded {
  let v1 = time/first, v2 = v1.(time/next), v3 = v2.(time/next), v4 = v3.(time/next), v5 = v4.(time/next), v6 = v5.(time/next) |
    trans = v1 -> Ask + v2 -> Read + v3 -> Agree + v4 -> Hear + v5 -> Settle + v6 -> Close
}

assert Trees { all s: Structure | tree[s] }
assert BeliefOnRecordedRun { recorded and honest implies belief }
assert BeliefOnAllRuns { reliable and honest implies belief }
assert BeliefWithFaultyB { recorded implies belief }
assert NoReneging { reliable and honest implies no v: Visit | v.trans = Agree and Refuse in time/nexts[v].trans }

Consistent: run { recorded and reliable and honest } for 6 Visit
TwoRounds: run { reliable and honest and #trans.Agree = 2 and Close in Visit.trans } for 10 Visit, 5 Int
check Trees for 1 Visit
check BeliefOnRecordedRun for 6 Visit
check BeliefOnAllRuns for 14 Visit
check BeliefWithFaultyB for 6 Visit      // fails: B answers without taking M4 in
check NoReneging for 10 Visit            // fails: B may refuse a tighter deadline after it has agreed
