//! The MCP server: an agent's side of gate as typed tools, over standard input and output.

use std::sync::Arc;

use anyhow::{Context, Result};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, Implementation, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use serde_json::json;

use super::tools::{self, Tool};

const INSTRUCTIONS: &str = "gate runs a bounded loop of verified commits. Call loop_start, queue files with loop_add, \
    then repeat loop_next, your edit and loop_commit, and end with loop_finish. Each reply's `next` is the one step to \
    take; where it names `gate loop VERB`, call the tool loop_VERB.";

/// Serves until the client closes its end.
pub fn serve() -> Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_time()
        .build()?;
    let server = Server {
        tools: Arc::new(tools::all()),
        turn: Arc::default(),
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
    tools: Arc<Vec<Tool>>,
    /// Calls run one at a time and in order, as the same commands would in a shell.
    turn: Arc<tokio::sync::Mutex<()>>,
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
        Ok(ListToolsResult::with_all_items(
            self.tools
                .iter()
                .map(|tool| tool.description.clone())
                .collect(),
        ))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let tools = Arc::clone(&self.tools);
        let Some(at) = tools
            .iter()
            .position(|tool| tool.description.name == request.name)
        else {
            return Err(ErrorData::invalid_params(
                format!("there is no tool `{}`", request.name),
                None,
            ));
        };
        let _turn = self.turn.lock().await;
        // Checks take minutes, and the server must go on answering pings.
        let call = tokio::task::spawn_blocking(move || {
            (tools[at].call)(request.arguments.unwrap_or_default().into())
        });
        let answer = call
            .await
            .map_err(|error| ErrorData::internal_error(error.to_string(), None))?;
        let result = match answer {
            Ok(answer) if answer["ok"] == false || answer["passed"] == false => {
                CallToolResult::structured_error(answer)
            }
            Ok(answer) => CallToolResult::structured(answer),
            Err(error) => CallToolResult::structured_error(
                json!({"ok": false, "error": format!("{error:#}")}),
            ),
        };
        Ok(result.into())
    }
}
