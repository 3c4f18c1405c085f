//! The functions of JavaScript and of the workflow runtime that are understood. Any other global is unknown.

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Builtin {
    Agent,
    Workflow,
    Parallel,
    Pipeline,
    /// Neither keeps, changes nor calls its arguments.
    Inert,
    /// Runs text as code.
    Eval,
    Array,
    ArrayFrom,
    ArrayOf,
    IsArray,
    Boolean,
    Number,
    String,
    Console,
    Json,
    Parse,
    Clone,
    Error,
    Map,
    Set,
    Math,
    Min,
    Max,
    Floor,
    Ceil,
    Round,
    Object,
    Assign,
    Create,
    Define,
    Entries,
    GroupBy,
    Freeze,
    FromEntries,
    Keys,
    Values,
    Promise,
    All,
    AllSettled,
    Race,
    Resolve,
    /// The `resolve` of a new promise, with that promise bound as its first argument.
    Settle,
    Reflect,
    Apply,
    SetProperty,
}

impl Builtin {
    pub fn global(name: &str) -> Option<Self> {
        Some(match name {
            "parallel" => Self::Parallel,
            "pipeline" => Self::Pipeline,
            "log" | "phase" => Self::Inert,
            "eval" | "Function" => Self::Eval,
            "structuredClone" => Self::Clone,
            "Array" => Self::Array,
            "Boolean" => Self::Boolean,
            "Number" => Self::Number,
            "String" => Self::String,
            "console" => Self::Console,
            "Error" | "TypeError" | "RangeError" => Self::Error,
            "JSON" => Self::Json,
            "Map" | "WeakMap" => Self::Map,
            "Set" | "WeakSet" => Self::Set,
            "Math" => Self::Math,
            "Object" => Self::Object,
            "Promise" => Self::Promise,
            "Reflect" => Self::Reflect,
            _ => return None,
        })
    }

    pub fn member(self, name: &str) -> Option<Self> {
        Some(match (self, name) {
            (Self::Array, "from") => Self::ArrayFrom,
            (Self::Array, "of") => Self::ArrayOf,
            (Self::Array, "isArray") => Self::IsArray,
            (Self::Console, _)
            | (Self::Json, "stringify")
            | (Self::Object, "hasOwn" | "is" | "isFrozen") => Self::Inert,
            (Self::Json, "parse") => Self::Parse,
            (Self::Math, "round") => Self::Round,
            (Self::Math, "min") => Self::Min,
            (Self::Math, "max") => Self::Max,
            (Self::Math, "floor") => Self::Floor,
            (Self::Math, "ceil") => Self::Ceil,
            (Self::Object, "assign") => Self::Assign,
            (Self::Object, "create") => Self::Create,
            (Self::Object, "defineProperty") => Self::Define,
            (Self::Object, "groupBy") => Self::GroupBy,
            (Self::Object, "entries") => Self::Entries,
            (Self::Object, "freeze" | "seal" | "preventExtensions") => Self::Freeze,
            (Self::Object, "fromEntries") => Self::FromEntries,
            (Self::Object, "keys") => Self::Keys,
            (Self::Object, "values") => Self::Values,
            (Self::Promise, "all") => Self::All,
            (Self::Promise, "allSettled") => Self::AllSettled,
            (Self::Promise, "race" | "any") => Self::Race,
            (Self::Promise, "resolve") => Self::Resolve,
            (Self::Reflect, "set") => Self::SetProperty,
            (Self::Reflect, "apply") => Self::Apply,
            _ => return None,
        })
    }
}
