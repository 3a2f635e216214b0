// The table of the parameters that divide a solver's effort among its methods. No answer's correctness rests
// on any of them, and each has earned its value on more than one stream. Work is counted as in base/budget.h.
//
// Other constants stay beside their code: the tolerances that a proof rests on, the costs by which a loop
// counts its work, and those that matter to one method alone.
#pragma once

#include <cstddef>
#include <cstdint>

namespace amortix::detail {

// The Lagrangian search.

/// A node that these steps have not closed is closed sooner by a branch.
inline constexpr int kStepsPerNode = 8;

/// The search pauses after a few times the work that the portfolio needs for an easy problem of that size.
inline constexpr std::int64_t kEffortPerProblem = 5000;
inline constexpr std::int64_t kEffortPerVariable = 200;

/// On a large problem, a gap that is still wide after a part of that is seldom closed.
inline constexpr std::int64_t kLeastWorkWhileFar = 60'000;
inline constexpr std::int64_t kCutWhileFar = 16;

/// It tries far longer beside a user's oracle, since no other method can take over from it there.
inline constexpr std::int64_t kPersistence = 100;

/// Multipliers push objectives out of the cached cones, so costly components first get plain branching.
inline constexpr int kBranchesBeforeSteps = 100;

/// Where branches are cheap, most searches end within this many, before propagating their rows would pay.
inline constexpr int kBranchesBeforePropagation = 8;

/// A model's blocks get this much work, their oracles' included, before they have to take turns with the
/// subsolvers.
inline constexpr std::int64_t kMostWorkOfBlocks = 30'000'000;

/// For when nothing else is left, and only the time limit ends the search.
inline constexpr int kStepsPerEndlessNode = 2;

/// After this many steps in a row without a better bound, the multipliers are cycling.
inline constexpr int kStepsUntilStalled = 2;

/// A node that may not branch has only steps, and is left open after this many.
inline constexpr int kMostStepsOfNode = 200;

/// Most problems are proven before a repair would pay. After that, repairs take a quarter of the work at
/// most.
inline constexpr std::int64_t kWorkBeforeRepair = 20'000;
inline constexpr std::int64_t kStepsBeforeRepair = 8;
inline constexpr std::int64_t kWorkBetweenRepairs = 3;
inline constexpr int kMostRepairRounds = 50;

/// The best answer is near if the bound has accounted for this share of its loss.
inline constexpr double kNearShare = 0.9;

/// A row is idle after this many steps that it took no part in. Rows retire only once they are many, and most
/// of the pool, since writing a row again costs as much as looking at it in several steps.
inline constexpr int kStepsUntilIdle = 3;
inline constexpr int kFewestRetiring = 64;

/// Once it has failed on so many of a task's problems in a row, it is tried only on one in so many new
/// classes.
inline constexpr std::int64_t kPassedOnToSkip = 4, kProblemsPerRetry = 32;

// Limits.

/// After the time limit, the labels that are in hand get this long to be checked.
inline constexpr double kSecondsToCheck = 1;

// Independent components.

/// Rather than branch, the Lagrangian search hands its components over to be solved apart if there are this
/// many, with this many rows in all.
inline constexpr int kFewestComponentsApart = 2;
inline constexpr int kFewestRowsApart = 12;

/// Matchings and hierarchies whose argmax breaks this many rows, with this many terms, are solved apart
/// before any step.
inline constexpr int kFewestRowsToStartApart = 8;
inline constexpr std::size_t kFewestTermsToStartApart = 100;

/// A component is large if it has more than one in so many of the problem's groups.
inline constexpr int kPartsPerLargeComponent = 3;

/// Where the whole problem's rows can be written, a component with this many groups is large too, since one
/// linear program over all rows is then quicker than many rounds.
inline constexpr int kMostGroupsApart = 300;

/// A chain of consequences takes a round for each link, and the whole problem's rows are then the quicker
/// way.
inline constexpr int kMostRoundsApart = 64;

/// Starting a thread costs as much as solving components of a few hundred groups.
inline constexpr std::int64_t kFewestGroupsForThreads = 2000;

/// Each hard component gets this much at first, so that a time limit leaves none without an answer.
inline constexpr std::int64_t kWorkOfFirstTry = 1'000'000, kWorkOfFirstTryPerGroup = 20'000;

// The k best.

/// An oracle that ignores some rows lists this many times the labellings that are wanted, with this many
/// labels in all, before the search for each of them takes over.
inline constexpr std::int64_t kMostTimesListed = 512, kMostListedLabels = 20'000'000;

// The portfolio.

/// The leader's first turn is this many times its usual work, and at least this long.
inline constexpr double kUsualTurns = 4;
inline constexpr double kShortestTurn = 100'000;
inline constexpr double kFirstWorkPerTerm = 100;
inline constexpr double kLongestTurn = 1e18;

/// Our own subsolvers get this many times the work up to a doubted claim, and at least about half a minute.
inline constexpr std::int64_t kPatienceAfterClaim = 20, kLeastPatience = 30'000'000'000;

/// A problem is one of logic if fewer than one in so many groups have a loss. No linear program says much
/// there.
inline constexpr int kGroupsPerLossOfLogic = 8;
/// So is one whose bound, after this much work, accounts for under this share of its best answer's loss.
inline constexpr std::int64_t kWorkToJudgeBound = 50'000'000;
inline constexpr double kShareOfWeakBound = 0.05;
/// However rarely a subsolver has won, it keeps this much of its share.
inline constexpr double kLeastOfShare = 0.25;

/// Trials may cost this share of all work. Each of a class's first few problems pays for a whole trial if it
/// is quick, so that a short stream finds its best subsolver too.
inline constexpr double kTrialShare = 0.03;
inline constexpr std::int64_t kEarlyTrials = 3;
inline constexpr double kMostWorkOfEarlyTrial = 1e6;

/// A challenger takes the lead once it has needed under this share of the leader's work, over so many
/// problems.
inline constexpr double kDecisiveRatio = 0.8;
inline constexpr int kDecisiveDuels = 3;

/// More cuts than these make every pivot slower than they make the tree smaller.
inline constexpr int kMostCutRounds = 20;
inline constexpr int kMostCuts = 30;
inline constexpr int kMoreCutsPerRow = 3, kGroupsPerMoreCut = 10;
inline constexpr int kMostParityCutsOfRound = 10;

/// A tree search takes so many rows of a class key at a time, and one more for every few groups.
inline constexpr int kLeastRowsOfRound = 50, kGroupsPerRowOfRound = 4;

/// HiGHS's search is the floor under a portfolio. It begins once the others have spent the first of these on
/// a problem. Its share of a round then grows with their work, up to a limit for small classes and one for
/// large.
inline constexpr double kWorkPerShareOfFloor = 10e6;
inline constexpr double kMostShareOfFloor = 1.5, kMostShareOfFloorIfLarge = 12;

// Narrow problems.

/// A class with fewer groups can wait for its diagram.
inline constexpr int kFewestGroupsOfNarrow = 150;
/// A row with more groups gets a multiplier, and stays out of the frontier.
inline constexpr int kMostGroupsOfNarrowRow = 64;
/// A long chain gets about so many passes of the Lagrangian search, and then so many under its counts.
inline constexpr std::int64_t kPassesBeforeCounts = 20, kMostPassesUnderCounts = 20'000;
/// Where a pass serves, it is far quicker than a linear program.
inline constexpr double kShareOfNarrow = 1, kShareOfNarrowIfLarge = 64;

// Networks.

/// Message passing has stalled if, at its last rate, so many more sweeps would not close the gap. It goes on
/// all the same while each round leaves under this share of the labels.
inline constexpr double kSweepsAheadAtRoot = 100, kSweepsAhead = 5;
inline constexpr double kShareOfFewerLabels = 0.9;

/// An elimination may have so many cells for each unit of work at its node.
inline constexpr double kCellsPerWork = 0.5;

/// In place of a branch, it may have so many at first. That grows past any subtree that has cost more than
/// its elimination would have, and shrinks with each that has cost less and had under so many times the
/// cells.
inline constexpr double kFirstCellsOfLeaf = 3e5, kLeastCellsOfLeaf = 1e4;
inline constexpr double kGrowthOfLeaf = 1.5, kShrinkingOfLeaf = 0.8, kNearlyLeaf = 8;

/// Looking for an order may take this many times the other work: a first order that of its node, and a better
/// one that of the problem. It may take this share of what the elimination would. An order with more cells
/// than the last number says nothing of use.
inline constexpr std::int64_t kHasteToEliminate = 2;
inline constexpr double kShareOfOrdering = 0.15, kMostCellsToPlan = 1e13;

/// The tables of an elimination may take 240 MB.
inline constexpr double kMostEntriesToEliminate = 3e7;

/// A core is sought among so many open groups, and may have one in so many of them.
inline constexpr std::size_t kFewestGroupsForCore = 200, kPartsPerCore = 3;

// Large problems.

/// A class is large or vast from this many terms and variables on. Its core then gets this many times a usual
/// share.
inline constexpr std::size_t kLeastSizeOfLarge = 6000, kLeastSizeOfVast = 40'000;
inline constexpr double kShareOfCore = 32;

/// The shares where the constraints bring quick oracles for the coarse split.
inline constexpr double kShareOfOracles = 2, kShareOfCoreBesideOracles = 0.5;

/// With this much time for each variable, the linear program is all but sure to end.
inline constexpr double kSecondsPerRelaxedVariable = 3e-5;

/// The first neighbourhood has twice the fractional groups, and this many more.
inline constexpr int kLeastNeighbourhood = 20;

/// A dive solves the linear program again and again, so it waits until this many have had no answer.
inline constexpr int kNeighbourhoodsBeforeDive = 3;
/// A neighbourhood may cost as much as the linear program, and all rounds of the core several times that.
inline constexpr std::int64_t kLeastWorkOfStage = 10'000'000;
inline constexpr std::int64_t kTimesRelaxationForCore = 4;

/// The core is given up once one piece has more than one in so many of the groups.
inline constexpr int kPartsPerVastPiece = 8;

/// The pieces' labels are put together into an answer after this much work.
inline constexpr std::int64_t kWorkBetweenAnswers = 50'000'000;

// Caches and diagrams.

/// Unless its conditions were asked for, a cache may spend what its hits have saved, a share of the base
/// oracle's work, and a grant to get started. As the share grows with every miss, what is paused keeps being
/// retried. Each cone has an account of its own within the cache's, so that it cannot starve the cheap
/// conditions.
inline constexpr double kCacheShare = 0.03;
inline constexpr double kConeShare = 0.01;
inline constexpr double kCacheGrant = 20'000;

/// One cone test may cost as much as a solve, or this much before one has been seen, or on explicit request.
inline constexpr std::int64_t kFirstConeBudget = 500'000;
inline constexpr std::int64_t kLargestConeBudget = 200'000'000;

/// Compiling may cost this share of a class's work, a larger share of a little work, and one longer attempt
/// if the class is small; see cache/demand.h.
inline constexpr double kCompilingShare = 0.05;
inline constexpr double kShareOfLittleWork = 0.25, kLittleWork = 4e6;
inline constexpr double kLongerAttempt = 20e6;

/// Caches warm up, so the first few problems do not speak for more than this many times their number.
inline constexpr double kFarthestForesight = 80;

/// With less than this, an attempt would hardly get past its search for an order.
inline constexpr std::int64_t kLeastWorkPerTerm = 8000;

/// A diagram seldom has more nodes than the square root of the first. Rows without weights have few partial
/// sums, and mostly give a small diagram up to fifty variables that are 0 or 1.
inline constexpr double kMostLabellingsOfSmallClass = 1e11;
inline constexpr double kMostLabellingsWithoutWeights = 0x1p50;

/// An attempt that nobody asked for leaves most of a problem's time limit to the problem.
inline constexpr double kShareOfTimeLimit = 0.25;

/// The marginals of a part may take about a second, and a model's about twenty, since all its problems share
/// the plan.
inline constexpr std::int64_t kMostWorkOfPart = 1'000'000'000, kMostWorkOfModel = 20'000'000'000;

// Memory.

/// A solver's classes may take this much, unless `Options::cache_memory` says otherwise.
inline constexpr std::size_t kDefaultCacheMemory = std::size_t{64} << 20U;

/// A problem may take this much, unless `Options::memory_limit` says otherwise.
inline constexpr double kLeastMemoryOfProblem = 0x1p31, kMemoryPerScore = 1024;
/// Marginals list no more terms of rows.
inline constexpr std::size_t kMostTermsToSum = 10'000'000;
/// A diagram that marginals need may take this much while it is compiled.
inline constexpr std::size_t kMostBytesToSum = std::size_t{512} << 20U;

/// A task's rows are not written out if they have more terms, which would take about a gigabyte to solve.
inline constexpr std::int64_t kMostWrittenTerms = 4'000'000;

/// The pool lets idle rows retire, but the trail cannot. So it takes no more rows once it has this many
/// terms.
inline constexpr std::size_t kMostPropagatedTerms = 1'000'000;

}  // namespace amortix::detail
