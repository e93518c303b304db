//! A fixed set of people who change their features to suit a predictor.

use std::cell::RefCell;
use std::sync::Arc;

use ndarray::{ArrayView2, ArrayViewMut2};
use perf_models::SeededRng;

use super::{Deployment, Environment};
use crate::{Data, Predictor, RealOf, Result};

/// Rows whose features respond to the deployed predictor, while all else stays as it is: strategic
/// classification, as in Perdomo, Zrnic, Mendler-Dünner and Hardt (2020).
///
/// The response gets the predictor, the original features, and the features to deploy. Those start
/// as the last deployment left them, so that a round copies nothing. It must therefore assign, on
/// every call, each value that it ever changes.
///
/// ```
/// use ndarray::array;
/// use perf_models::seeded;
/// use perf_train::environment::Strategic;
/// use perf_train::family::{Logistic, Slopes};
/// use perf_train::{Data, Environment, Member};
///
/// // Applicants lower their first feature by twice its slope.
/// let rows = Data::new(vec![0.0, 1.0])?.with_features(array![[1.0, 5.0], [2.0, 6.0]])?;
/// let shape = rows.shape();
/// let applicants = Strategic::new(rows, |deployed: &Member<Logistic>, original, mut moved| {
///     let slope = deployed.coefficients(0, 0)?.slopes[0];
///     moved.column_mut(0).assign(&(&original.column(0) - 2.0 * slope));
///     Ok(())
/// });
/// let deploy = |slope| {
///     let model = Member::new(Logistic::new(Slopes::Marginal), shape, vec![0.0, slope, 1.0])?;
///     applicants.deploy(&model, &mut seeded(0))
/// };
/// let (first, second) = (deploy(0.5)?, deploy(1.5)?);
/// assert_eq!(first.data().features(), array![[0.0, 5.0], [1.0, 6.0]]);
/// assert_eq!(second.data().features(), array![[-2.0, 5.0], [-1.0, 6.0]]);
/// # Ok::<(), perf_train::Error>(())
/// ```
pub struct Strategic<'a, P: Predictor> {
    original: Data<'static, RealOf<P>>,
    /// Copied only if an earlier deployment still holds it.
    latest: RefCell<Arc<Data<'static, RealOf<P>>>>,
    respond: Box<Respond<'a, P>>,
}

type Respond<'a, P> = dyn Fn(&P, ArrayView2<'_, f64>, ArrayViewMut2<'_, f64>) -> Result<()> + 'a;

impl<'a, P: Predictor> Strategic<'a, P> {
    /// People with these `rows` before any predictor is deployed.
    pub fn new(
        rows: Data<'static, RealOf<P>>,
        respond: impl Fn(&P, ArrayView2<'_, f64>, ArrayViewMut2<'_, f64>) -> Result<()> + 'a,
    ) -> Self {
        Self {
            latest: RefCell::new(Arc::new(rows.clone())),
            original: rows,
            respond: Box::new(respond),
        }
    }
}

impl<P: Predictor> Environment<P> for Strategic<'_, P> {
    fn deploy(&self, predictor: &P, _: &mut SeededRng) -> Result<Deployment<P::Law>> {
        let mut latest = self.latest.borrow_mut();
        let moved = Arc::make_mut(&mut latest).features_mut();
        (self.respond)(predictor, self.original.features(), moved)?;
        Ok(Deployment {
            data: Arc::clone(&latest),
            truths: None,
        })
    }

    fn is_random(&self) -> bool {
        false
    }
}
