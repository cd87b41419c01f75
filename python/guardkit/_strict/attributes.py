"""Observes the ways in which the tracer looks up an attribute. Two families need that."""

from collections.abc import Callable
from typing import Any

from torch._dynamo import variables

from guardkit._dynamo import versions
from guardkit._hooks import Hook
from guardkit._strict import static
from guardkit._strict.notes import Notes
from guardkit._strict.observers import Observers, class_of


def hooks(observe: Observers, on_lookup: Callable[[Notes, Any, str, bool], None]) -> list[Hook]:
    """`on_lookup(notes, owner, name, in_instance)` gets the tracer's variable as `owner`.

    `in_instance` says whether an attribute of the object itself would have been found.
    """

    def on_attribute(notes: Notes, owner: Any, tx: Any, name: str, *_: Any) -> None:
        if not tx.output.side_effects.has_pending_mutation_of_attr(owner, name):
            on_lookup(notes, owner, name, True)

    def on_tensor_attribute(notes: Notes, tensor: Any, tx: Any, name: str, *_: Any) -> None:
        if (cls := class_of(tensor)) is not None and static.has(cls, name):
            on_lookup(notes, tensor, name, False)
        else:
            on_attribute(notes, tensor, tx, name)

    def on_method(notes: Notes, owner: Any, tx: Any, name: str, *_: Any) -> None:
        if not name.startswith("__"):  # Operators arrive here too, and ignore the instance.
            on_attribute(notes, owner, tx, name)

    def on_module_call(notes: Notes, module: Any, tx: Any, *_: Any) -> None:
        for name in ("_call_impl", "forward"):
            on_attribute(notes, module, tx, name)

    get, named = versions.attribute_reader(), "self _ _"
    objects = variables.UserDefinedObjectVariable, variables.UserDefinedClassVariable
    module = variables.UnspecializedNNModuleVariable
    return [
        *(
            observe.before(owner, method, named, on_attribute)
            for owner in (*objects, variables.PythonModuleVariable, variables.UserFunctionVariable)
            for method in (get, "call_obj_hasattr")
        ),
        *(observe.before(owner, "call_method", named, on_method) for owner in objects),
        observe.before(variables.TensorVariable, get, named, on_tensor_attribute),
        observe.before(variables.TensorVariable, "call_method", named, on_tensor_attribute),
        observe.before(module, "call_function", "self _", on_module_call),
    ]
