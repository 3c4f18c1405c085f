//! The MCP server: an agent's side of gate as typed tools, over standard input and output.

use std::sync::Arc;

use anyhow::{Context, Result};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, Implementation, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use serde_json::{Value, json};
use tokio::sync::Mutex;

use super::tools::{self, Tool};

const INSTRUCTIONS: &str = "gate runs a bounded loop of verified commits. Call loop_start, queue \
    files with loop_add, then repeat loop_next, your edit and loop_commit, and end with \
    loop_finish. Each reply's `next` is the one step to take; where it names `gate loop VERB`, \
    call the tool loop_VERB.";

/// Serves until the client closes its end.
pub fn serve() -> Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_time()
        .build()?;
    let server = Server {
        tools: tools::all().into_iter().map(Arc::new).collect(),
        turn: Mutex::default(),
    };
    runtime.block_on(async {
        let service = server
            .serve(rmcp::transport::stdio())
            .await
            .context("the client did not start an MCP session")?;
        service.waiting().await?;
        Ok(())
    })
}

struct Server {
    tools: Vec<Arc<Tool>>,
    /// Calls run one at a time and in order, as the same commands would in a shell.
    turn: Mutex<()>,
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("gate", env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let descriptions = self.tools.iter().map(|tool| tool.description.clone());
        Ok(ListToolsResult::with_all_items(descriptions.collect()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let name = request.name;
        let Some(tool) = self.tools.iter().find(|tool| tool.description.name == name) else {
            let why = format!("there is no tool `{name}`");
            return Err(ErrorData::invalid_params(why, None));
        };
        let tool = Arc::clone(tool);
        let arguments = Value::from(request.arguments.unwrap_or_default());
        let _turn = self.turn.lock().await;
        // Checks take minutes, and the server must go on answering pings.
        match tokio::task::spawn_blocking(move || (tool.call)(arguments)).await {
            Ok(answer) => Ok(tool_result(answer).into()),
            Err(error) => Err(ErrorData::internal_error(error.to_string(), None)),
        }
    }
}

/// A refusal or a failed check is a tool error.
fn tool_result(answer: Result<Value>) -> CallToolResult {
    let answer = match answer {
        Ok(answer) => answer,
        Err(error) => json!({"ok": false, "error": format!("{error:#}")}),
    };
    if answer["ok"] == false || answer["passed"] == false {
        CallToolResult::structured_error(answer)
    } else {
        CallToolResult::structured(answer)
    }
}
