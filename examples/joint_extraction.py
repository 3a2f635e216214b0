"""Decodes one of GLiNER2's joint problems exactly. It needs `amortix[gliner2]`.

With a model, the same is `JointIEEngine(model, optimizer=Optimizer())`.
"""

from gliner2.joint_ie.candidates import EdgeCandidate, JointProblem, NodeCandidate
from gliner2.joint_ie.compiler import compile_schema
from gliner2.joint_ie.schema import JointSchema

from amortix.gliner2 import Optimizer

schema = JointSchema().entity("person").entity("company").relation("works for", "person", "company", max_per_head=1)
ada, acme, acme_labs = (
    NodeCandidate("person", 0, 1, 2),
    NodeCandidate("company", 3, 4, 1.5),
    NodeCandidate("company", 3, 5, 1),
)
edges = (
    EdgeCandidate("works for", ada.key, acme.key, 0.5, slot=0),
    EdgeCandidate("works for", ada.key, acme_labs.key, 2, slot=0),
)
solution = Optimizer().optimize(JointProblem((ada, acme, acme_labs), edges, compile_schema(schema).constraints))

print([node.key for node in solution.nodes], solution.score)
# > [('person', 0, 1), ('company', 3, 5)] 5.0
